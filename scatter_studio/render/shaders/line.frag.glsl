#include "mark.glsl"

varying vec4 v_colour;
varying vec3 v_across;

void main() {
    gl_FragColor = mark(v_colour, (abs(v_across.x) - v_across.y) / v_across.z, 0.7);
}
