// ROLE is 0 for the picture, 1 for a shadow map, 2 for an overlay.
#include "light.glsl"
#include "instance.glsl"
#include "receiver.glsl"

attribute vec3 a_position;
attribute vec3 a_centre;
attribute vec3 a_normal;
attribute vec2 a_uv;
attribute vec4 a_colour;

uniform mat4 u_matrix;
uniform float u_growth;

varying vec2 v_uv;
varying vec4 v_colour;
varying vec4 v_normal;  // And the terrain's shadow.
varying vec4 v_haze;
varying float v_depth;  // Under the water.

void main() {
    vec4 rotation = instance_rotation();
    vec3 local = mix(a_centre, a_position, u_growth) * instance_scale();
    vec3 offset = (i_position - u_eye) + rotate(rotation, local);
    gl_Position = u_matrix * vec4(offset, 1.0);
    v_uv = a_uv;
    v_colour = a_colour * vec4(i_tint.rgb, 1.0);
#if ROLE != 1
    vec3 normal = rotate(rotation, a_normal);
    float range = length(offset);
    v_normal = vec4(normal, instance_sun());
    v_haze = haze(offset / range, range);
    v_depth = u_water_level - u_eye.y - offset.y;
    receive_shadows(offset, normal * sign(dot(normal, u_sun)) + u_sun);
#endif
}
