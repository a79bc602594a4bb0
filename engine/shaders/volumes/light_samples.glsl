// Twelve points on the light's disc, each with a count of its own of what hides it (Forest, Barthe and Paulin).
// Any five by five pixels have 300 different ones between them, so the blur that follows leaves no grain.
const float SAMPLE_BASE = 32.0;  // Four counts are the digits of one float, so that blending adds them all at once.
const vec4 SAMPLE_DIGITS = vec4(1.0, SAMPLE_BASE, SAMPLE_BASE * SAMPLE_BASE, SAMPLE_BASE * SAMPLE_BASE * SAMPLE_BASE);

// The x and y of one of three groups of four.
void light_samples(int group, out vec4 x, out vec4 y) {
    ivec2 cell = ivec2(gl_FragCoord.xy) % 5;
    float turn = (float(5 * cell.x + cell.y) + 0.5) / 25.0, stratum = (float((5 * cell.x + cell.y) * 7 % 25) + 0.5) / 25.0;
    vec4 number = float(4 * group) + vec4(0.0, 1.0, 2.0, 3.0), radius = sqrt((number + stratum) / 12.0);
    vec4 across = radius * cos(2.399963 * number), up = radius * sin(2.399963 * number);
    x = across * cos(2.0 * PI * turn) - up * sin(2.0 * PI * turn);
    y = across * sin(2.0 * PI * turn) + up * cos(2.0 * PI * turn);
}

vec4 counts_in(float digits) {
    vec4 from_here_up = floor(digits / SAMPLE_DIGITS + 0.5);
    return from_here_up - SAMPLE_BASE * vec4(from_here_up.yzw, 0.0);
}
