import type { JSX } from "preact";
import { Icon } from "../ui/icon";
import { IndexProgress } from "./index-progress";

export const CatchingUp = (): JSX.Element => (
  <div class="row wrap" data-catching-up>
    <p class="dim" role="status">
      <Icon name="pending" /> Adding up… Some sessions are not in these figures yet.
    </p>
    <IndexProgress />
  </div>
);
