package builtin

import "strings"

// Macro returns the body of a predefined constant, as a program in the given
// version of OpenCL C (100 to 310) sees it. No body names another macro.
func Macro(name string, version int) (body string, ok bool) {
	if version >= 200 {
		if body, ok = atomicMacro(name); ok {
			return body, true
		}
	}
	// A switch, unlike a map, costs nothing at start-up.
	switch name {
	case "NULL":
		body = "((void*)0)"
	case "CHAR_BIT":
		body = "8"
	case "CHAR_MAX", "SCHAR_MAX":
		body = "127"
	case "CHAR_MIN", "SCHAR_MIN":
		body = "(-127-1)"
	case "UCHAR_MAX":
		body = "255"
	case "SHRT_MAX":
		body = "32767"
	case "SHRT_MIN":
		body = "(-32767-1)"
	case "USHRT_MAX":
		body = "65535"
	case "INT_MAX", "FP_ILOGBNAN":
		body = "2147483647"
	case "INT_MIN", "FP_ILOGB0":
		body = "(-2147483647-1)"
	case "UINT_MAX":
		body = "0xffffffff"
	case "LONG_MAX":
		body = "0x7fffffffffffffffL"
	case "LONG_MIN":
		body = "(-0x7fffffffffffffffL-1)"
	case "ULONG_MAX":
		body = "0xffffffffffffffffUL"
	case "FLT_DIG":
		body = "6"
	case "FLT_MANT_DIG":
		body = "24"
	case "FLT_MAX_10_EXP":
		body = "38"
	case "FLT_MAX_EXP":
		body = "128"
	case "FLT_MIN_10_EXP":
		body = "(-37)"
	case "FLT_MIN_EXP":
		body = "(-125)"
	case "FLT_RADIX":
		body = "2"
	case "FLT_MAX", "MAXFLOAT":
		body = "0x1.fffffep127f"
	case "FLT_MIN":
		body = "0x1.0p-126f"
	case "FLT_EPSILON":
		body = "0x1.0p-23f"
	case "DBL_DIG":
		body = "15"
	case "DBL_MANT_DIG":
		body = "53"
	case "DBL_MAX_10_EXP":
		body = "308"
	case "DBL_MAX_EXP":
		body = "1024"
	case "DBL_MIN_10_EXP":
		body = "(-307)"
	case "DBL_MIN_EXP":
		body = "(-1021)"
	case "DBL_RADIX":
		body = "2"
	case "DBL_MAX":
		body = "0x1.fffffffffffffp1023"
	case "DBL_MIN":
		body = "0x1.0p-1022"
	case "DBL_EPSILON":
		body = "0x1.0p-52"
	case "HALF_DIG":
		body = "3"
	case "HALF_MANT_DIG":
		body = "11"
	case "HALF_MAX_10_EXP":
		body = "4"
	case "HALF_MAX_EXP":
		body = "16"
	case "HALF_MIN_10_EXP":
		body = "(-4)"
	case "HALF_MIN_EXP":
		body = "(-13)"
	case "HALF_RADIX":
		body = "2"
	case "HALF_MAX":
		body = "0x1.ffcp15h"
	case "HALF_MIN":
		body = "0x1.0p-14h"
	case "HALF_EPSILON":
		body = "0x1.0p-10h"
	case "HUGE_VALF", "INFINITY":
		body = "(1.0f/0.0f)"
	case "HUGE_VAL":
		body = "(1.0/0.0)"
	case "NAN":
		body = "as_float(0x7fc00000)"
	case "FP_FAST_FMA", "FP_FAST_FMAF":
		body = "1"
	case "CLK_LOCAL_MEM_FENCE":
		body = "1"
	case "CLK_GLOBAL_MEM_FENCE":
		body = "2"
	case "CLK_IMAGE_MEM_FENCE":
		body = "4"
	case "CLK_NORMALIZED_COORDS_FALSE":
		body = "0"
	case "CLK_NORMALIZED_COORDS_TRUE":
		body = "1"
	case "CLK_ADDRESS_NONE":
		body = "0"
	case "CLK_ADDRESS_CLAMP_TO_EDGE":
		body = "2"
	case "CLK_ADDRESS_CLAMP":
		body = "4"
	case "CLK_ADDRESS_REPEAT":
		body = "6"
	case "CLK_ADDRESS_MIRRORED_REPEAT":
		body = "8"
	case "CLK_FILTER_NEAREST":
		body = "0x10"
	case "CLK_FILTER_LINEAR":
		body = "0x20"
	case "CLK_R":
		body = "0x10B0"
	case "CLK_A":
		body = "0x10B1"
	case "CLK_RG":
		body = "0x10B2"
	case "CLK_RA":
		body = "0x10B3"
	case "CLK_RGB":
		body = "0x10B4"
	case "CLK_RGBA":
		body = "0x10B5"
	case "CLK_BGRA":
		body = "0x10B6"
	case "CLK_ARGB":
		body = "0x10B7"
	case "CLK_INTENSITY":
		body = "0x10B8"
	case "CLK_LUMINANCE":
		body = "0x10B9"
	case "CLK_Rx":
		body = "0x10BA"
	case "CLK_RGx":
		body = "0x10BB"
	case "CLK_RGBx":
		body = "0x10BC"
	case "CLK_DEPTH":
		body = "0x10BD"
	case "CLK_sRGB":
		body = "0x10BF"
	case "CLK_sRGBx":
		body = "0x10C0"
	case "CLK_sRGBA":
		body = "0x10C1"
	case "CLK_sBGRA":
		body = "0x10C2"
	case "CLK_ABGR":
		body = "0x10C3"
	case "CLK_SNORM_INT8":
		body = "0x10D0"
	case "CLK_SNORM_INT16":
		body = "0x10D1"
	case "CLK_UNORM_INT8":
		body = "0x10D2"
	case "CLK_UNORM_INT16":
		body = "0x10D3"
	case "CLK_UNORM_SHORT_565":
		body = "0x10D4"
	case "CLK_UNORM_SHORT_555":
		body = "0x10D5"
	case "CLK_UNORM_INT_101010":
		body = "0x10D6"
	case "CLK_SIGNED_INT8":
		body = "0x10D7"
	case "CLK_SIGNED_INT16":
		body = "0x10D8"
	case "CLK_SIGNED_INT32":
		body = "0x10D9"
	case "CLK_UNSIGNED_INT8":
		body = "0x10DA"
	case "CLK_UNSIGNED_INT16":
		body = "0x10DB"
	case "CLK_UNSIGNED_INT32":
		body = "0x10DC"
	case "CLK_HALF_FLOAT":
		body = "0x10DD"
	case "CLK_FLOAT":
		body = "0x10DE"
	case "CLK_UNORM_INT_101010_2":
		body = "0x10E0"
	case "M_E":
		body = "0x1.5bf0a8b145769p1"
	case "M_E_F":
		body = "0x1.5bf0a8p1f"
	case "M_LOG2E":
		body = "0x1.71547652b82fep0"
	case "M_LOG2E_F":
		body = "0x1.715476p0f"
	case "M_LOG10E":
		body = "0x1.bcb7b1526e50ep-2"
	case "M_LOG10E_F":
		body = "0x1.bcb7b2p-2f"
	case "M_LN2":
		body = "0x1.62e42fefa39efp-1"
	case "M_LN2_F":
		body = "0x1.62e43p-1f"
	case "M_LN10":
		body = "0x1.26bb1bbb55516p1"
	case "M_LN10_F":
		body = "0x1.26bb1cp1f"
	case "M_PI":
		body = "0x1.921fb54442d18p1"
	case "M_PI_F":
		body = "0x1.921fb6p1f"
	case "M_PI_2":
		body = "0x1.921fb54442d18p0"
	case "M_PI_2_F":
		body = "0x1.921fb6p0f"
	case "M_PI_4":
		body = "0x1.921fb54442d18p-1"
	case "M_PI_4_F":
		body = "0x1.921fb6p-1f"
	case "M_1_PI":
		body = "0x1.45f306dc9c883p-2"
	case "M_1_PI_F":
		body = "0x1.45f306p-2f"
	case "M_2_PI":
		body = "0x1.45f306dc9c883p-1"
	case "M_2_PI_F":
		body = "0x1.45f306p-1f"
	case "M_2_SQRTPI":
		body = "0x1.20dd750429b6dp0"
	case "M_2_SQRTPI_F":
		body = "0x1.20dd76p0f"
	case "M_SQRT2":
		body = "0x1.6a09e667f3bcdp0"
	case "M_SQRT2_F":
		body = "0x1.6a09e6p0f"
	case "M_SQRT1_2":
		body = "0x1.6a09e667f3bcdp-1"
	case "M_SQRT1_2_F":
		body = "0x1.6a09e6p-1f"
	default:
		if double, isHalf := strings.CutSuffix(name, "_H"); isHalf && strings.HasPrefix(name, "M_") {
			body, ok = Macro(double, version)
			return body + "h", ok && !strings.ContainsAny(body[len(body)-1:], "fh")
		}
	}
	return body, body != ""
}

// atomicMacro names the orders and scopes of the C11 atomics.
func atomicMacro(name string) (body string, ok bool) {
	switch name {
	case "ATOMIC_FLAG_INIT", "memory_order_relaxed", "memory_scope_work_item":
		return "0", true
	case "ATOMIC_VAR_INIT":
		return "", true
	case "memory_order_acquire", "memory_scope_device":
		return "2", true
	case "memory_order_release", "memory_scope_all_svm_devices", "memory_scope_all_devices":
		return "3", true
	case "memory_order_acq_rel", "memory_scope_sub_group":
		return "4", true
	case "memory_order_seq_cst":
		return "5", true
	case "memory_scope_work_group":
		return "1", true
	}
	return "", false
}
