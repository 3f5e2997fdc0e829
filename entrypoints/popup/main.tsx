import { Popup } from "../../components/status/popup";
import { mount } from "../shared/mount";

mount(<Popup />);
