#include "mark.glsl"

varying vec4 v_colour;
varying vec3 v_disc;

void main() {
    gl_FragColor = mark(v_colour, distance(gl_FragCoord.xy, v_disc.xy) - v_disc.z, 0.45);
}
