// The vertex shader's half of shadows.glsl.

uniform mat4 u_wide_matrix;
uniform mat4 u_near_matrix;
uniform float u_near_lift;  // Metres off the surface, against a surface shadowing itself.
varying vec3 v_wide;
varying vec3 v_near;

void receive_shadows(vec3 offset, vec3 normal) {
    v_wide = (u_wide_matrix * vec4(offset, 1.0)).xyz;
    v_near = (u_near_matrix * vec4(offset + normal * u_near_lift, 1.0)).xyz;
}
