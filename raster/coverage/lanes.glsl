/* What arithmetic.h needs beyond the kernel's dialect, in GLSL. lanes.h has it in C. */

#define abs_int abs
#define any_lane(mask) (mask)
#define count_lanes(mask) int(mask)
#define int_where(mask, value) mix(0, int(value), mask)
#define one_where(mask) int(mask)
#define differ(a, b) ((a) ^^ (b))
#define scale_rounded(value, factor) (((value) * (factor) + 0x4000) >> 15)

int dot_halves(int vector, int from, int to)
{
    return bitfieldExtract(vector, 0, 16) * ((to & 0xffff) - (from & 0xffff)) +
           (vector >> 16) * ((to >> 16) - (from >> 16));
}

/*
 * The float nearest to a / b, for integers under 2^23. A GPU's division may be out by a few units
 * in the last place, so the integer remainder corrects its mantissa. There are no ties.
 */
float exact_ratio(int a, int b)
{
    if (a == 0)
        return 0.0;
    int exponent = findMSB(abs(a)) - findMSB(abs(b));
    int dividend = abs(a) << (23 - findMSB(abs(a)));
    int divisor = abs(b) << (23 - findMSB(abs(b)));
    if (dividend < divisor) {
        dividend <<= 1;
        exponent--;
    }
    float inverse = 1.0 / float(divisor);
    int mantissa = int(float(dividend) * inverse * 8388608.0);

    /* Both products wrap round, but their difference is small. */
    int remainder = (dividend << 23) - mantissa * divisor;
    int correction = int(roundEven(float(remainder) * inverse));
    remainder -= correction * divisor;
    mantissa += correction + int(2 * remainder > divisor) - int(2 * remainder < -divisor);
    float ratio = intBitsToFloat(((exponent + 126) << 23) + mantissa);
    return (a < 0) != (b < 0) ? -ratio : ratio;
}
