#include "light.glsl"
#include "receiver.glsl"

attribute vec3 a_position;
attribute vec4 a_normal;  // Times 127, and the kind of vertex: surface, skirt or wall.

uniform mat4 u_matrix;
uniform float u_skirt;  // The widest crack there can be, divided by its distance.
uniform float u_base;

varying vec3 v_offset;
varying vec4 v_normal;  // And the metres below the top of the wall.

void main() {
    vec3 offset = a_position - u_eye;
    float wall = a_normal.w > 1.5 ? a_position.y - u_base : 0.0;
    offset.y -= a_normal.w == 1.0 ? u_skirt * length(offset) : wall;
    gl_Position = u_matrix * vec4(offset, 1.0);
    v_offset = offset;
    v_normal = vec4(a_normal.xyz / 127.0, wall);
    receive_shadows(offset, vec3(0.0));
}
