// SPIR-V does not say whether a texel's integers are signed, so the image's format must.

kernel void test(global uint *words, read_write image3d_t signs, read_write image2d_array_t plain)
{
    global int4 *out = (global int4 *)words;
    int4 at = (int4)(1, 2, 3, 0);
    write_imagei(signs, at, (int4)(-5, 200, -200, 1));
    write_imageui(plain, at, (uint4)(5, 200, 300, -1));
    out[0] = read_imagei(signs, at);
    out[1] = as_int4(read_imageui(plain, at));
    out[2] = get_image_dim(signs);
    out[3] = (int4)(get_image_dim(plain), get_image_array_size(plain), 0);
    out[4] = (int4)(get_image_channel_order(signs) == CLK_RGBA, get_image_channel_data_type(plain) == CLK_UNSIGNED_INT8, 0, 0);
}
