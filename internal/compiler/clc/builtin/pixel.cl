// Pixel formats. A launch fixes an image's format, so every test of it here folds away.
//
// A texel is a pixel's channels in the order they are stored, each as an integer.

@
uint __image_word(const __constant uchar *image, int offset) { return *(const __constant uint *)(image + offset); }
int __width(const __constant uchar *image) { return __image_word(image, ${image_width}); }
int __height(const __constant uchar *image) { return __image_word(image, ${image_height}); }
int __depth(const __constant uchar *image) { return __image_word(image, ${image_depth}); }
int __order(const __constant uchar *image) { return __image_word(image, ${image_format}) & 0xffff; }
int __type(const __constant uchar *image) { return __image_word(image, ${image_format}) >> 16; }

// The log2 of a channel's bytes, from two bits for each type; 0 for the packed types.
int __channel_shift(int type) { return (int)(0x26490044ul >> 2 * (type - ${CLK_SNORM_INT8})) & 3; }
// The log2 of a pixel's bytes.
int __pixel_shift(int order, int type) {
	int channels = order == ${CLK_RG} | order == ${CLK_RA} ? 1 : order >= ${CLK_RGB} & order <= ${CLK_ARGB} | order == ${CLK_ABGR} ? 2 : 0;
	return type == ${CLK_UNORM_SHORT_565} | type == ${CLK_UNORM_SHORT_555} ? 1 : channels + __channel_shift(type);
}
// Where each channel starts in its 32-bit word.
uint4 __starts(int type) {
	if (type == ${CLK_UNORM_SHORT_565}) return (uint4)(11, 5, 0, 0);
	if (type == ${CLK_UNORM_SHORT_555}) return (uint4)(10, 5, 0, 0);
	if (type == ${CLK_UNORM_INT_101010}) return (uint4)(20, 10, 0, 0);
	if (type == ${CLK_UNORM_INT_101010_2}) return (uint4)(22, 12, 2, 0);
	return (uint4)(0, 8, 16, 24) << __channel_shift(type) & 31u;
}
uint4 __masks(int type) {
	if (type == ${CLK_UNORM_SHORT_565}) return (uint4)(31, 63, 31, 0);
	if (type == ${CLK_UNORM_SHORT_555}) return (uint4)(31, 31, 31, 0);
	if (type == ${CLK_UNORM_INT_101010}) return (uint4)(1023, 1023, 1023, 0);
	if (type == ${CLK_UNORM_INT_101010_2}) return (uint4)(1023, 1023, 1023, 3);
	return (uint4)(~0u >> (32 - (8 << __channel_shift(type))));
}
// The stored value that stands for 1, in a normalised type.
float4 __full_scale(int type) { return __convert(float4, as_int4(__masks(type) >> (type <= ${CLK_SNORM_INT16}))); }
bool __is_float(int type) { return type == ${CLK_FLOAT} | type == ${CLK_HALF_FLOAT}; }
int4 __sign_extend(uint4 texel, int type) {
	int unused = 32 - (8 << __channel_shift(type));
	return as_int4(texel << unused) >> unused;
}

// Pixels within a slice are counted in 32 bits, which keeps gathers narrow.
=slice (*(__global uchar *const __constant *)(image + ${image_address}) + (long)z * *(const __constant long *)(image + ${image_slice_pitch}))
=pixel_index (y * (int)(*(const __constant ulong *)(image + ${image_row_pitch}) >> shift) + x)

// The texel at a place within the image.
uint4 __load_texel(const __constant uchar *image, int x, int y, int z) {
	int type = __type(image), shift = __pixel_shift(__order(image), type), i = ${pixel_index};
	__global uchar *slice = ${slice};
	uint4 words;
	if (shift == 0) words = (uint)slice[i];
	else if (shift == 1) words = (uint)((__global ushort *)slice)[i];
	else if (shift == 2) words = ((__global uint *)slice)[i];
	else if (shift == 4) words = __load(uint4, (__global uint *)((__global uint4 *)slice + i));
	else {
		uint2 pair = __load(uint2, (__global uint *)((__global uint2 *)slice + i));
		words = __channel_shift(type) == 1 ? pair.xxyy : pair.xyxy;
	}
	return words >> __starts(type) & __masks(type);
}
// A write outside the image does nothing.
void __store_texel(const __constant uchar *image, int3 at, uint4 texel) {
	int x = at.x, y = at.y, z = at.z;
	if ((uint)x >= __width(image) | (uint)y >= __height(image) | (uint)z >= __depth(image)) return;
	int type = __type(image), shift = __pixel_shift(__order(image), type), i = ${pixel_index}, channel = __channel_shift(type);
	__global uchar *slice = ${slice};
	uint4 w = (texel & __masks(type)) << __starts(type);
	uint2 pair = channel == 2 ? w.xy : w.xz | w.yw;
	uint word = channel == 0 ? pair.x | pair.y : pair.x;
	if (shift == 0) slice[i] = word;
	else if (shift == 1) ((__global ushort *)slice)[i] = word;
	else if (shift == 2) ((__global uint *)slice)[i] = word;
	else if (shift == 3) __store((__global uint *)((__global uint2 *)slice + i), pair);
	else __store((__global uint *)((__global uint4 *)slice + i), w);
}

// Filtering works on stored values; __colour normalises and orders the result once.
float4 __texel_value(uint4 texel, int type) {
	if (type == ${CLK_FLOAT}) return as_float4(texel);
	if (type == ${CLK_HALF_FLOAT}) return __convert(float4, as_half4(__convert(ushort4, texel)));
	if (type <= ${CLK_SNORM_INT16}) return __op_fmax(__convert(float4, __sign_extend(texel, type)), -__full_scale(type));
	return __convert(float4, as_int4(texel));
}
float4 __colour(const __constant uchar *image, float4 value) {
	int type = __type(image);
	if (!__is_float(type)) value *= 1 / __full_scale(type);
	return __from_stored_order(value, __order(image));
}
uint4 __to_texel(float4 c, int type) {
	if (type == ${CLK_FLOAT}) return as_uint4(c);
	if (type == ${CLK_HALF_FLOAT}) return __convert(uint4, as_ushort4(__convert(half4, c)));
	c = type <= ${CLK_SNORM_INT16} ? __op_fmax(c == c ? c : (float4)0, -1) : __op_fmax(c, 0);
	return as_uint4(__convert(int4, __op_rint(__op_fmin(c, 1) * __full_scale(type))));
}
uint4 __to_texel(uint4 c, int type) { return __op_minu(c, __masks(type)); }
uint4 __to_texel(int4 c, int type) {
	int4 highest = as_int4(__masks(type) >> 1);
	return as_uint4(clamp(c, ~highest, highest));
}

@ T=float,int,uint
$T4 __from_stored_order($T4 c, int order) {
	if (order == ${CLK_BGRA}) return c.zyxw;
	if (order == ${CLK_ARGB}) return c.yzwx;
	if (order == ${CLK_ABGR}) return c.wzyx;
	if (order == ${CLK_INTENSITY}) return c.xxxx;
	if (order == ${CLK_RGBA}) return c;
	$T grey = order == ${CLK_LUMINANCE} ? c.x : 0, alpha = order == ${CLK_A} ? c.x : order == ${CLK_RA} ? c.y : 1;
	return ($T4)(order == ${CLK_A} ? 0 : c.x, order == ${CLK_RG} | order == ${CLK_RGB} ? c.y : grey, order == ${CLK_RGB} ? c.z : grey, alpha);
}
$T4 __to_stored_order($T4 c, int order) {
	if (order == ${CLK_BGRA}) return c.zyxw;
	if (order == ${CLK_ARGB}) return c.wxyz;
	if (order == ${CLK_ABGR} | order == ${CLK_A}) return c.wzyx;
	return order == ${CLK_RA} ? c.xwxw : c;
}
