package builtin

import _ "embed" // for the directives below

// Each file is a string of its own, because an embed.FS hands out only copies.
var (
	//go:embed atomic.cl
	atomicText string
	//go:embed coefficients.cl
	coefficientsText string
	//go:embed collective.cl
	collectiveText string
	//go:embed convert.cl
	convertText string
	//go:embed exp.cl
	expText string
	//go:embed float.cl
	floatText string
	//go:embed geometric.cl
	geometricText string
	//go:embed image.cl
	imageText string
	//go:embed integer.cl
	integerText string
	//go:embed log.cl
	logText string
	//go:embed native.cl
	nativeText string
	//go:embed pixel.cl
	pixelText string
	//go:embed relational.cl
	relationalText string
	//go:embed special.cl
	specialText string
	//go:embed trig.cl
	trigText string
	//go:embed workitem.cl
	workitemText string
)

var sources = [...]*string{
	&atomicText, &coefficientsText, &collectiveText, &convertText, &expText, &floatText, &geometricText, &imageText, &integerText,
	&logText, &nativeText, &pixelText, &relationalText, &specialText, &trigText, &workitemText,
}
