package parse

type keyword uint8

// Those from kwVoid on start a type name, and those from kwTypedef on a declaration.
const (
	notKeyword keyword = iota
	kwIf
	kwElse
	kwWhile
	kwDo
	kwFor
	kwSwitch
	kwCase
	kwDefault
	kwBreak
	kwContinue
	kwGoto
	kwReturn
	kwSizeof
	kwAlignof
	kwVecStep
	kwSelection
	kwTrue
	kwFalse
	kwExtension
	kwAsm
	kwStaticAssert

	kwTypedef
	kwExtern
	kwStatic
	kwAuto
	kwInline
	kwKernel
	kwAlignas

	kwVoid
	kwBool
	kwChar
	kwShort
	kwInt
	kwLong
	kwFloat
	kwDouble
	kwSigned
	kwUnsigned
	kwStruct
	kwUnion
	kwEnum
	kwTypeof
	kwAttribute
	kwReadOnly
	kwWriteOnly
	kwReadWrite
	kwConst // kwConst to kwGeneric are in the order of types.Quals
	kwVolatile
	kwRestrict
	kwGlobal
	kwConstant
	kwLocal
	kwPrivate
	kwGeneric
)

func keywordOf(text string) keyword {
	switch text {
	case "if":
		return kwIf
	case "else":
		return kwElse
	case "while":
		return kwWhile
	case "do":
		return kwDo
	case "for":
		return kwFor
	case "switch":
		return kwSwitch
	case "case":
		return kwCase
	case "default":
		return kwDefault
	case "break":
		return kwBreak
	case "continue":
		return kwContinue
	case "goto":
		return kwGoto
	case "return":
		return kwReturn
	case "sizeof":
		return kwSizeof
	case "_Alignof", "__alignof", "__alignof__":
		return kwAlignof
	case "_Generic":
		return kwSelection
	case "vec_step":
		return kwVecStep
	case "true":
		return kwTrue
	case "false":
		return kwFalse
	case "__extension__":
		return kwExtension
	case "__asm", "__asm__":
		return kwAsm
	case "_Static_assert":
		return kwStaticAssert
	case "typedef":
		return kwTypedef
	case "extern":
		return kwExtern
	case "static":
		return kwStatic
	case "auto", "register", "_Noreturn":
		return kwAuto
	case "inline", "__inline", "__inline__":
		return kwInline
	case "kernel", "__kernel":
		return kwKernel
	case "_Alignas":
		return kwAlignas
	case "void":
		return kwVoid
	case "bool", "_Bool":
		return kwBool
	case "char":
		return kwChar
	case "short":
		return kwShort
	case "int":
		return kwInt
	case "long":
		return kwLong
	case "float":
		return kwFloat
	case "double":
		return kwDouble
	case "signed", "__signed", "__signed__":
		return kwSigned
	case "unsigned":
		return kwUnsigned
	case "struct":
		return kwStruct
	case "union":
		return kwUnion
	case "enum":
		return kwEnum
	case "typeof", "__typeof", "__typeof__":
		return kwTypeof
	case "__attribute", "__attribute__":
		return kwAttribute
	case "__generic":
		return kwGeneric
	case "read_only", "__read_only":
		return kwReadOnly
	case "write_only", "__write_only":
		return kwWriteOnly
	case "read_write", "__read_write":
		return kwReadWrite
	case "const", "__const", "__const__":
		return kwConst
	case "volatile", "__volatile", "__volatile__":
		return kwVolatile
	case "restrict", "__restrict", "__restrict__":
		return kwRestrict
	case "global", "__global":
		return kwGlobal
	case "constant", "__constant":
		return kwConstant
	case "local", "__local":
		return kwLocal
	case "private", "__private":
		return kwPrivate
	}
	return notKeyword
}
