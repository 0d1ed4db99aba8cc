// For overlays, which are drawn over a finished picture.

uniform sampler2D u_scene_depth;
uniform vec2 u_viewport;
uniform vec2 u_depth_range;

// 1 where the world lies more than `margin` metres, and a little for distance, in front of this fragment.
float hidden(float margin) {
    float near = u_depth_range.x, far = u_depth_range.y;
    float scene = near * far / (far - texture2D(u_scene_depth, gl_FragCoord.xy / u_viewport).r * (far - near));
    return step(scene * 1.02 + margin, 1.0 / gl_FragCoord.w);
}
