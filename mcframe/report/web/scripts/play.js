// The page of `mcframe play`.

import { embedded } from "./data.js";
import { Playground } from "./play/playground.js";

new Playground(embedded("data"));
