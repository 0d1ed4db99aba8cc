#include "hidden.glsl"

uniform float u_pixel_ratio;

// A smooth mark with a dark rim, which shows on snow and on shade alike. `outside` is in pixels.
vec4 mark(vec4 colour, float outside, float when_hidden) {
    float body = clamp(0.5 - outside, 0.0, 1.0);
    float alpha = mix(0.45 * clamp(1.5 - outside / u_pixel_ratio, 0.0, 1.0), 1.0, body);
    return vec4(colour.rgb * body / max(alpha, 1e-3), alpha * colour.a * mix(1.0, when_hidden, hidden(1.0)));
}
