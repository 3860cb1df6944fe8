//go:build cgo && linux

package main

// moduleName is what diagnostics call a program's SPIR-V.
const moduleName = "<spirv>"

func (a *clCreateProgramWithIL) module() string { return string(array((*byte)(a.il), a.length)) }

func (a *clCreateProgramWithIL) call() error {
	if a.il == nil {
		return null("il")
	}
	return a.created(a.context.get().NewProgramWithIL(moduleName, a.module()))
}

func (a *clCreateProgramWithILKHR) call() error { return (*clCreateProgramWithIL)(a).call() }

func (a *clSetProgramSpecializationConstant) value() []byte {
	return array((*byte)(a.specValue), a.specSize)
}

func (a *clSetProgramSpecializationConstant) call() error {
	return a.program.get().SetConstant(a.specId, a.value())
}
