// Imported first, so that the components' own styles override it.
import "../../components/ui/base.css";
import { SessionsPage } from "../../components/sessions/sessions-page";
import { mount } from "../shared/mount";

mount(<SessionsPage />);
