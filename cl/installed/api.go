package installed

import (
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil-cl/trefoil/internal/driver"
)

// api holds the address of each entry in one driver.
type api [len(entryNames)]uintptr

// call is for entries that return a code. As with syscall.Syscall, a pointer
// must be converted within the argument list, which keeps it alive and in place.
//
//go:uintptrescapes
func (a *api) call(e entry, args ...uintptr) error {
	return e.failure(callForCode(a[e], args))
}

// direct is call without its allocation, for pointers to what is on the heap and alive anyway.
func (a *api) direct(e entry, args ...uintptr) error { return e.failure(callForCode(a[e], args)) }

// create is for entries that return an object, and store a code through a last argument, which it adds.
//
//go:uintptrescapes
func (a *api) create(e entry, args ...uintptr) (uintptr, error) {
	code := new(int32)
	object := callAppending(a[e], args, uintptr(unsafe.Pointer(code)))
	return object, e.failure(*code)
}

//go:uintptrescapes
func callAppending(function uintptr, args []uintptr, more ...uintptr) uintptr {
	return callC(function, append(args[:len(args):len(args)], more...))
}

// do is for calls on one object whose failure leaves nothing to do, such as a release.
func (a *api) do(e entry, object uintptr) { callForCode(a[e], []uintptr{object}) }

func (e entry) failure(code int32) error {
	if code == 0 {
		return nil
	}
	return e.refusal(code)
}

// refusal is apart so that failure is inlined.
func (e entry) refusal(code int32) error {
	return driver.Errorf(driver.Code(code), "the driver's %s gave %v", entryNames[e], driver.Code(code))
}

// get makes a query whose answer has a fixed size. The arguments end with the query's name.
func get[T any](a *api, e entry, args ...uintptr) (T, error) {
	answer := new(T)
	code := callAppending(a[e], args, unsafe.Sizeof(*answer), uintptr(unsafe.Pointer(answer)), 0)
	return *answer, e.failure(int32(code))
}

// getAll makes a query whose answer is an array.
func getAll[T any](a *api, e entry, args ...uintptr) ([]T, error) {
	var element T
	size := new(uintptr)
	if code := callAppending(a[e], args, 0, 0, uintptr(unsafe.Pointer(size))); int32(code) != 0 || *size == 0 {
		return nil, e.failure(int32(code))
	}
	answer := make([]T, *size/unsafe.Sizeof(element)+1)
	code := callAppending(a[e], args, *size, uintptr(unsafe.Pointer(&answer[0])), 0)
	return answer[:len(answer)-1], e.failure(int32(code))
}

func getText(a *api, e entry, args ...uintptr) (string, error) {
	answer, err := getAll[byte](a, e, args...)
	text, _, _ := strings.Cut(string(answer), "\x00")
	return strings.TrimSpace(text), err
}

// orZero is for answers that are only descriptive.
func orZero[T any](answer T, _ error) T { return answer }

func cString(s string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(s + "\x00")) }

// foreign turns an address into a pointer. The stack must not move meanwhile.
//
//go:nosplit
func foreign(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

// A driver calls back with a ticket, which stands for a function to call once.
// There can be only so many callbacks in a process, so there is one for each signature.
var (
	tickets    sync.Map
	lastTicket atomic.Uintptr

	eventCallback = sync.OnceValue(func() uintptr {
		return newCallback(func(_, status, ticket uintptr) uintptr { return redeem(ticket, int32(status)) })
	})
	destructorCallback = sync.OnceValue(func() uintptr {
		return newCallback(func(_, ticket uintptr) uintptr { return redeem(ticket, 0) })
	})
)

func newTicket(f func(status int32)) uintptr {
	ticket := lastTicket.Add(1)
	tickets.Store(ticket, f)
	return ticket
}

// redeem leaves the driver's thread at once, since that may hold the driver's locks.
func redeem(ticket uintptr, status int32) uintptr {
	if f, ok := tickets.LoadAndDelete(ticket); ok {
		go f.(func(int32))(status)
	}
	return 0
}
