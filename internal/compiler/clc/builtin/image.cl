// Reading, writing and querying images. A launch fixes each sampler's bits, so
// every test of them here folds away. No coordinate reaches outside an image.

@
// Outside the image lies the border under CLK_ADDRESS_CLAMP, and otherwise the edge.
uint4 __texel(const __constant uchar *image, uint sampler, int3 at) {
	int x = clamp(at.x, 0, __width(image) - 1), y = clamp(at.y, 0, __height(image) - 1), z = clamp(at.z, 0, __depth(image) - 1);
	uint4 texel = __load_texel(image, x, y, z);
	if ((sampler & ${address_mask}) != ${CLK_ADDRESS_CLAMP}) return texel;
	return x == at.x & y == at.y & z == at.z ? texel : (uint4)0;
}
float4 __value(const __constant uchar *image, uint sampler, int3 at) { return __texel_value(__texel(image, sampler, at), __type(image)); }

// A coordinate in pixels, less shift. It is bounded so that it converts to int.
float __in_pixels(float s, int size, uint sampler, float shift) {
	if ((sampler & ${address_mask}) == ${CLK_ADDRESS_REPEAT}) s -= __op_floor(s);
	if ((sampler & ${address_mask}) == ${CLK_ADDRESS_MIRRORED_REPEAT}) s = __op_fabs(__op_fma(__op_rint(s * 0.5f), -2, s));
	if (sampler & ${CLK_NORMALIZED_COORDS_TRUE}) s *= size;
	return clamp(s - shift, -1.0f, 0x1p30f);
}
int __wrap(int i, int size, uint sampler) {
	if ((sampler & ${address_mask}) != ${CLK_ADDRESS_REPEAT}) return i;
	return i < 0 ? i + size : i >= size ? i - size : i;
}
int __nearest(float s, int size, uint sampler) { return __wrap((int)__op_floor(__in_pixels(s, size, sampler, 0.0f)), size, sampler); }
int __layer(const __constant uchar *image, int layer) { return clamp(layer, 0, __depth(image) - 1); }
int __layer(const __constant uchar *image, float layer) { return __layer(image, (int)__op_rint(clamp(layer, 0.0f, 0x1p30f))); }

// The two pixels around a coordinate, and the bits of the second one's weight.
int3 __neighbours(float s, int size, uint sampler) {
	float u = __in_pixels(s, size, sampler, 0.5f), below = __op_floor(u);
	return (int3)(__wrap((int)below, size, sampler), __wrap((int)below + 1, size, sampler), as_int(u - below));
}
float4 __blend(float4 a, float4 b, int3 n) { return __op_fma(b, as_float(n.z), a * (1 - as_float(n.z))); }
float4 __filter_row(const __constant uchar *image, uint sampler, int3 x, int y, int z) {
	return __blend(__value(image, sampler, (int3)(x.x, y, z)), __value(image, sampler, (int3)(x.y, y, z)), x);
}
float4 __filter_slice(const __constant uchar *image, uint sampler, float2 c, int z) {
	int3 x = __neighbours(c.x, __width(image), sampler), y = __neighbours(c.y, __height(image), sampler);
	return __blend(__filter_row(image, sampler, x, y.x, z), __filter_row(image, sampler, x, y.y, z), y);
}

// What differs between the image types: the place of integer coordinates, the
// integer coordinates nearest to float ones, and the filter.
=image __image(image)
@ Q=__read_only,__write_only,__read_write G=image1d_t,image1d_buffer_t
int3 __place($Q $G image, int c) { return (int3)(c, 0, 0); }
int __nearest($Q $G image, uint s, float c) { return __nearest(c, __width(${image}), s); }
float4 __filter($Q $G image, uint s, float c) { return __filter_row(${image}, s, __neighbours(c, __width(${image}), s), 0, 0); }

int3 __place($Q image1d_array_t image, int2 c) { return (int3)(c.x, 0, __layer(${image}, c.y)); }
int2 __nearest($Q image1d_array_t image, uint s, float2 c) { return (int2)(__nearest(c.x, __width(${image}), s), __layer(${image}, c.y)); }
float4 __filter($Q image1d_array_t image, uint s, float2 c) { return __filter_row(${image}, s, __neighbours(c.x, __width(${image}), s), 0, __layer(${image}, c.y)); }

=nearest_xy __nearest(c.x, __width(${image}), s), __nearest(c.y, __height(${image}), s)
int3 __place($Q image2d_t image, int2 c) { return (int3)(c.x, c.y, 0); }
int2 __nearest($Q image2d_t image, uint s, float2 c) { return (int2)(${nearest_xy}); }
float4 __filter($Q image2d_t image, uint s, float2 c) { return __filter_slice(${image}, s, c, 0); }

int3 __place($Q image2d_array_t image, int4 c) { return (int3)(c.x, c.y, __layer(${image}, c.z)); }
int4 __nearest($Q image2d_array_t image, uint s, float4 c) { return (int4)(${nearest_xy}, __layer(${image}, c.z), 0); }
float4 __filter($Q image2d_array_t image, uint s, float4 c) { return __filter_slice(${image}, s, c.xy, __layer(${image}, c.z)); }

int3 __place($Q image3d_t image, int4 c) { return c.xyz; }
int4 __nearest($Q image3d_t image, uint s, float4 c) { return (int4)(${nearest_xy}, __nearest(c.z, __depth(${image}), s), 0); }
float4 __filter($Q image3d_t image, uint s, float4 c) {
	int3 z = __neighbours(c.z, __depth(${image}), s);
	return __blend(__filter_slice(${image}, s, c.xy, z.x), __filter_slice(${image}, s, c.xy, z.y), z);
}

@
float4 __readf(const __constant uchar *image, uint s, int3 at) { return __colour(image, __value(image, s, at)); }
int4 __readi(const __constant uchar *image, uint s, int3 at) { return __from_stored_order(__sign_extend(__texel(image, s, at), __type(image)), __order(image)); }
uint4 __readui(const __constant uchar *image, uint s, int3 at) { return __from_stored_order(__texel(image, s, at), __order(image)); }

@ G=images Q=__read_only,__read_write
float4 read_imagef($Q $G image, int$C c) { return __readf(${image}, 0u, __place(image, c)); }
int4 read_imagei($Q $G image, int$C c) { return __readi(${image}, 0u, __place(image, c)); }
uint4 read_imageui($Q $G image, int$C c) { return __readui(${image}, 0u, __place(image, c)); }

@ G=image1d_t,image1d_array_t,image2d_t,image2d_array_t,image3d_t
float4 read_imagef(__read_only $G image, sampler_t s, int$C c) { return __readf(${image}, __sampler(s), __place(image, c)); }
int4 read_imagei(__read_only $G image, sampler_t s, int$C c) { return __readi(${image}, __sampler(s), __place(image, c)); }
uint4 read_imageui(__read_only $G image, sampler_t s, int$C c) { return __readui(${image}, __sampler(s), __place(image, c)); }
int4 read_imagei(__read_only $G image, sampler_t s, float$C c) { return read_imagei(image, s, __nearest(image, __sampler(s), c)); }
uint4 read_imageui(__read_only $G image, sampler_t s, float$C c) { return read_imageui(image, s, __nearest(image, __sampler(s), c)); }
float4 read_imagef(__read_only $G image, sampler_t s, float$C c) {
	if (__sampler(s) & ${CLK_FILTER_LINEAR}) return __colour(${image}, __filter(image, __sampler(s), c));
	return read_imagef(image, s, __nearest(image, __sampler(s), c));
}

=write __store_texel(${image}, __place(image, c), __to_texel(__to_stored_order(colour, __order(${image})), __type(${image})))
@ G=images Q=__write_only,__read_write
void write_imagef($Q $G image, int$C c, float4 colour) { ${write}; }
void write_imagei($Q $G image, int$C c, int4 colour) { ${write}; }
void write_imageui($Q $G image, int$C c, uint4 colour) { ${write}; }

@ yields G=images Q=__read_only,__read_write
half4 read_imageh($Q $G image, int$C c) { return __convert(half4, read_imagef(image, c)); }
@ yields G=image1d_t,image1d_array_t,image2d_t,image2d_array_t,image3d_t T=int,float
half4 read_imageh(__read_only $G image, sampler_t s, $T$C c) { return __convert(half4, read_imagef(image, s, c)); }
@ yields G=images Q=__write_only,__read_write
void write_imageh($Q $G image, int$C c, half4 colour) { write_imagef(image, c, __convert(float4, colour)); }

@ G=images Q=__read_only,__write_only,__read_write
int get_image_width($Q $G image) { return __width(${image}); }
int get_image_channel_order($Q $G image) { return __order(${image}); }
int get_image_channel_data_type($Q $G image) { return __type(${image}); }
int get_image_depth($Q image3d_t image) { return __depth(${image}); }
int4 get_image_dim($Q image3d_t image) { return (int4)(__width(${image}), __height(${image}), __depth(${image}), 0); }
@ G=image2d_t,image2d_array_t,image3d_t Q=__read_only,__write_only,__read_write
int get_image_height($Q $G image) { return __height(${image}); }
@ G=image2d_t,image2d_array_t Q=__read_only,__write_only,__read_write
int2 get_image_dim($Q $G image) { return (int2)(__width(${image}), __height(${image})); }
@ G=image1d_array_t,image2d_array_t Q=__read_only,__write_only,__read_write
ulong get_image_array_size($Q $G image) { return __depth(${image}); }
