import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      complexity: ["error", 16],
      eqeqeq: "error",
      "max-lines": ["error", 130],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Text from a catalog must never be read as markup.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
];
