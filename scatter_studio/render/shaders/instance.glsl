// One of the records that records.py describes.

attribute vec3 i_position;
attribute vec4 i_turn;   // The rotation, and the scale in octaves.
attribute vec4 i_tint;   // And the rank.
attribute vec4 i_state;  // The model's low and high byte, the level and the grade.

uniform sampler2D u_sunlit;
uniform vec2 u_sunlit_size;

vec4 instance_rotation() {
    vec3 p = i_turn.xyz / 32767.0;
    float square = dot(p, p);
    return vec4(2.0 * p, 1.0 - square) / (1.0 + square);
}

float instance_scale() {
    return exp2(i_turn.w / 2048.0);
}

vec3 rotate(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// How much of the sun the terrain lets through to the instance.
float instance_sun() {
    return texture2DLod(u_sunlit, map_place(i_position.xz, u_sunlit_size), 0.0).r;
}
