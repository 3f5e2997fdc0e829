import { SettingsPage } from "../../components/settings/settings-page";
import { mount } from "../shared/mount";

mount(<SettingsPage />);
