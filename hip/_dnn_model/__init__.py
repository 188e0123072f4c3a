"""hipDNN's graphs as data, shared by `hip.dnn` above the C ABI and the back ends below it. It calls no library."""
