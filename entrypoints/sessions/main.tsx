import { SessionsPage } from "../../components/sessions/sessions-page";
import { mount } from "../shared/mount";

mount(<SessionsPage />);
