"""Which CUDA name, value and field corresponds to which of HIP's. Both directions of translation use it."""
