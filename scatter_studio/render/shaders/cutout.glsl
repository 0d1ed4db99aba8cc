uniform float u_least_cover;  // One half, or next to nothing when the samples of a pixel are covered one by one.

// The share of the pixel that an alpha test leaves.
float cut_out(float alpha, float cutoff) {
    float cover = clamp((alpha - cutoff) / max(fwidth(alpha), 1e-4) + 0.5, 0.0, 1.0);
    if (cover < u_least_cover) discard;
    return cover;
}
