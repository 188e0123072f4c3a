"""What every generated kernel may call. It includes no header, which keeps compilation quick and portable."""

_CONVERSIONS = """
#define HELPER static __device__ inline
HELPER double from_bits(unsigned long long bits) { double value; memcpy(&value, &bits, 8); return value; }
HELPER double infinity() { return from_bits(0x7FF0000000000000ULL); }
HELPER double not_a_number() { return from_bits(0x7FF8000000000000ULL); }
HELPER bool within(long long place, long long length) { return 0 <= place && place < length; }
HELPER double sum(double a, double b) { return a + b; }
HELPER double product(double a, double b) { return a * b; }
HELPER double maximum(double a, double b) { return a != a || a > b ? a : b; }
HELPER double minimum(double a, double b) { return a != a || a < b ? a : b; }
HELPER double saturate(double value, double least, double most) {
    return value != value ? 0 : minimum(maximum(value, least), most);
}
HELPER unsigned long long split_mix(unsigned long long seed, unsigned long long place) {
    unsigned long long bits = seed + (place + 1) * 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return bits ^ bits >> 31;
}
HELPER double from_half(unsigned long long bits) {
    const unsigned long long exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double size = exponent ? from_bits((exponent == 31 ? 2047 : exponent + 1008) << 52 | fraction << 42)
                                 : fraction / 16777216.0;
    return bits >> 15 ? -size : size;
}
HELPER unsigned short to_half(double value) {
    unsigned long long bits;
    memcpy(&bits, &value, 8);
    const unsigned sign = bits >> 48 & 0x8000;
    const double size = fabs(value);
    if (!(size < 65520)) return sign | (size == size ? 0x7C00 : 0x7E00);
    if (size < 1 / 16384.0) return sign | (unsigned)rint(size * 16777216.0);
    bits &= ~0ULL >> 1;
    return sign | (((bits + (1ULL << 41) - 1 + (bits >> 42 & 1)) >> 42) - (1008 << 10));
}
HELPER double from_bfloat16(unsigned bits) { float value; bits <<= 16; memcpy(&value, &bits, 4); return value; }
HELPER unsigned short to_bfloat16(float value) {
    unsigned bits;
    memcpy(&bits, &value, 4);
    return value != value ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}
"""
# Each data type's storage, and how `x` is converted from it and to it.
_TYPES = {
    "FLOAT": ("float", "x", "x"),
    "DOUBLE": ("double", "x", "x"),
    "HALF": ("unsigned short", "from_half(x)", "to_half(x)"),
    "BFLOAT16": ("unsigned short", "from_bfloat16(x)", "to_bfloat16(x)"),
    "INT8": ("signed char", "x", "saturate(x, -128, 127)"),
    "UINT8": ("unsigned char", "x", "saturate(x, 0, 255)"),
    "INT32": ("int", "x", "saturate(x, -2147483648.0, 2147483647.0)"),
    "INT64": ("long long", "x", "x"),
    "BOOLEAN": ("unsigned char", "x != 0", "x != 0"),
}
PRELUDE = _CONVERSIONS + "".join(
    f"HELPER double load_{name}(void* data, long long i) {{ const {type_} x = (({type_}*)data)[i]; return {load}; }}\n"
    f"HELPER void store_{name}(void* data, long long i, double x) {{ (({type_}*)data)[i] = ({type_})({store}); }}\n"
    for name, (type_, load, store) in _TYPES.items()
)
