import type { JSX } from "preact";
import { Icon } from "../ui/icon";

export const CatchingUp = (): JSX.Element => (
  <p class="dim" role="status" data-catching-up>
    <Icon name="pending" /> Adding up… Some sessions are not in these figures yet.
  </p>
);
