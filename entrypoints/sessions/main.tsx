// Imported first, so that the components' own styles override it.
import "../../components/ui/base.css";
import { AppPage } from "../../components/frame/app-page";
import { mount } from "../shared/mount";

mount(<AppPage />);
