// First, so that the components' own styles win over it.
import "../../components/ui/base.css";
import { SettingsPage } from "../../components/settings/settings-page";
import { mount } from "../shared/mount";

mount(<SettingsPage />);
