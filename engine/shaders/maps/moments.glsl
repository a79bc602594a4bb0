// A depth from 0 to 1 as a variance map stores it, and how fast that grows. The exponent is as large as float32 can
// square; it makes a far caster count for little beside a near one, which is what stops bleeding (Lauritzen).
vec2 warped(float depth, bool exponential) {
    const float EXPONENT = 64.0;
    float grown = exp(EXPONENT * (min(depth, 1.0) - 0.4));
    return exponential ? vec2(grown, EXPONENT * grown) : vec2(min(depth, 1.0), 1.0);
}
