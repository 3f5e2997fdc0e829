// Adds more grammars to the highlighter. A page loads this only for code in a language that the basic set lacks.
import css from "highlight.js/lib/languages/css";
import go from "highlight.js/lib/languages/go";
import java from "highlight.js/lib/languages/java";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import yaml from "highlight.js/lib/languages/yaml";
import { highlight, lowlight } from "./highlight";

lowlight.register({ css, go, java, rust, sql, yaml });

export { highlight };
