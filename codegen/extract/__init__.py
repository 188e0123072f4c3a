"""Reading headers into descriptions. This is the only part of the generator that imports libclang."""
