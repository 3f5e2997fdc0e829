// Imported first, so that the components' own styles override it.
import "../../components/ui/base.css";
import { SettingsPage } from "../../components/settings/settings-page";
import { mount } from "../shared/mount";

mount(<SettingsPage />);
