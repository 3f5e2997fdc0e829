// First, so that the components' own styles win over it.
import "../../components/ui/base.css";
import { Popup } from "../../components/status/popup";
import { mount } from "../shared/mount";

mount(<Popup />);
