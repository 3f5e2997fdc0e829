// Imported first, so that the components' own styles override it.
import "../../components/ui/base.css";
import { Popup } from "../../components/status/popup";
import { mount } from "../shared/mount";

mount(<Popup />);
