package core

import (
	"cmp"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// CopySVM is clEnqueueSVMMemcpy.
func (q *Queue) CopySVM(dst, src unsafe.Pointer, size uint64, o driver.Order) (driver.Event, error) {
	to, err := q.context.locate(dst, size, "destination")
	from, srcErr := q.context.locate(src, size, "source")
	if err = cmp.Or(err, srcErr); err != nil {
		return nil, err
	}
	region := [3]uint64{size, 1, 1}
	if overlap(&to, &from, &region) {
		return nil, errOverlap
	}
	return q.move(driver.COMMAND_SVM_MEMCPY, &to, &from, nil, &region, &o)
}

// FillSVM is clEnqueueSVMMemFill.
func (q *Queue) FillSVM(dst unsafe.Pointer, pattern []byte, size uint64, o driver.Order) (driver.Event, error) {
	to, err := q.context.locate(dst, size, "destination")
	if err = cmp.Or(err, checkPattern(pattern, "address", uint64(uintptr(dst)), size)); err != nil {
		return nil, err
	}
	return q.move(driver.COMMAND_SVM_MEMFILL, &to, &area{}, pattern, &[3]uint64{size, 1, 1}, &o)
}

// MapSVM is clEnqueueSVMMap. Only the sanitizer has anything to note.
func (q *Queue) MapSVM(p unsafe.Pointer, flags, size uint64, o driver.Order) (driver.Event, error) {
	a, err := q.context.locate(p, size, "mapping")
	if err = cmp.Or(err, checkMapping(flags, size)); err != nil {
		return nil, err
	}
	e, err := q.signal(driver.COMMAND_SVM_MAP, 0, &o)
	if err == nil && a.mem != nil && a.mem.flags&driver.MEM_SVM_FINE_GRAIN_BUFFER == 0 {
		a.mem.noteMapping(p, size, flags)
	}
	return e, err
}

// UnmapSVM is clEnqueueSVMUnmap.
func (q *Queue) UnmapSVM(p unsafe.Pointer, o driver.Order) (driver.Event, error) {
	a, err := q.context.locate(p, 0, "mapping")
	if err != nil {
		return nil, err
	}
	e, err := q.signal(driver.COMMAND_SVM_UNMAP, 0, &o)
	if err == nil && a.mem != nil {
		a.mem.forgetMapping(p)
	}
	return e, err
}

// MigrateSVM is clEnqueueSVMMigrateMem. The sizes may be nil.
func (q *Queue) MigrateSVM(pointers []unsafe.Pointer, sizes []uint64, flags uint64, o driver.Order) (driver.Event, error) {
	if err := checkMigration(len(pointers), flags); err != nil {
		return nil, err
	}
	for i, p := range pointers {
		var size uint64
		if sizes != nil {
			size = sizes[i]
		}
		if _, err := q.context.locate(p, size, "range"); err != nil {
			return nil, inList(i, err)
		}
	}
	return q.signal(driver.COMMAND_SVM_MIGRATE_MEM, 0, &o)
}

// FreeSVM is clEnqueueSVMFree. If free is not nil, the command calls that and leaves the pointers alone.
func (q *Queue) FreeSVM(pointers []unsafe.Pointer, free func(), o driver.Order) (driver.Event, error) {
	var doomed []*Mem
	for i, p := range pointers {
		if p != nil && free == nil {
			m, err := q.context.allocationAt(p)
			if err != nil {
				return nil, inList(i, err)
			}
			doomed = append(doomed, m)
		}
	}
	c, err := q.begin(driver.COMMAND_SVM_FREE, &o, 0, nativeCost)
	if err != nil {
		return nil, err
	}
	c.host = func() error {
		for _, m := range doomed {
			m.free()
		}
		if free != nil {
			free()
		}
		return nil
	}
	return q.commit(c, &o)
}
