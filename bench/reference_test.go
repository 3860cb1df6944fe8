package bench

import (
	"math"
	"math/bits"
	"math/cmplx"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/trefoil-cl/trefoil/internal/workload"
)

// references computes each workload in straightforward Go, in place, over the
// workload's global range. They share no method with the kernels where another exists.
var references = map[string]func(*job){
	"bitonic": bitonic, "black_scholes": blackScholes, "conv2d": conv2d, "dgemm_regs": dgemm,
	"fft_radix4": fftPass, "geodesy_f64": geodesy, "histogram": histogram, "image_rotate": imageRotate,
	"kmeans": kmeans, "mandelbrot": mandelbrot, "monte_carlo": monteCarlo, "nbody": nbody,
	"pixel_blend": pixelBlend, "raytrace": raytrace, "reduce": reduce, "saxpy": saxpy, "scan": scan,
	"sgemm_naive": sgemm, "sgemm_tiled": sgemm, "sha256": sha256Blocks, "spmv_csr": spmv,
	"stencil3d": stencil, "transpose": transpose, "triad4": triad,
}

// A job is a workload with the data of its arguments.
type job struct {
	*workload.Workload
	data map[string]workload.Data
}

func newJob(w *workload.Workload) *job {
	j := &job{w, map[string]workload.Data{}}
	for i, a := range w.Args {
		j.data[a.Name] = w.Initial(i)
	}
	return j
}

func (j *job) chars(name string) []int8      { return j.data[name].(workload.Numbers[int8]) }
func (j *job) bytes(name string) []uint8     { return j.data[name].(workload.Numbers[uint8]) }
func (j *job) ints(name string) []int32      { return j.data[name].(workload.Numbers[int32]) }
func (j *job) uints(name string) []uint32    { return j.data[name].(workload.Numbers[uint32]) }
func (j *job) floats(name string) []float32  { return j.data[name].(workload.Numbers[float32]) }
func (j *job) doubles(name string) []float64 { return j.data[name].(workload.Numbers[float64]) }
func (j *job) int(name string) int           { return int(j.ints(name)[0]) }
func (j *job) float(name string) float32     { return j.floats(name)[0] }
func (j *job) double(name string) float64    { return j.doubles(name)[0] }

// parallel calls f on pieces of [0, n), on all cores.
func parallel(n int, f func(from, to int)) {
	cores := runtime.GOMAXPROCS(0)
	piece := max(n/(16*cores), 1)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range cores {
		workers.Go(func() {
			for {
				from := int(next.Add(int64(piece))) - piece
				if from >= n {
					return
				}
				f(from, min(from+piece, n))
			}
		})
	}
	workers.Wait()
}

func sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func bitonic(j *job) {
	for run := range slices.Chunk(j.uints("keys")[:2*j.Global[0]], 512) {
		slices.Sort(run)
	}
}

func blackScholes(j *job) {
	spot, strike, years, call, put := j.floats("spot"), j.floats("strike"), j.floats("years"), j.floats("call"), j.floats("put")
	rate, sigma := float64(j.float("rate")), float64(j.float("sigma"))
	normal := func(d float64) float64 {
		k := 1 / (1 + 0.2316419*math.Abs(d))
		tail := 0.3989422804 * math.Exp(-d*d/2) * k * (0.31938153 + k*(-0.356563782+k*(1.781477937+k*(-1.821255978+k*1.330274429))))
		if d > 0 {
			return 1 - tail
		}
		return tail
	}
	parallel(j.Global[0], func(from, to int) {
		for i := from; i < to; i++ {
			s, k, t := float64(spot[i]), float64(strike[i]), float64(years[i])
			spread := sigma * math.Sqrt(t)
			d := (math.Log(s/k) + (rate+sigma*sigma/2)*t) / spread
			discounted := k * math.Exp(-rate*t)
			price := s*normal(d) - discounted*normal(d-spread)
			call[i], put[i] = float32(price), float32(price+discounted-s)
		}
	})
}

func conv2d(j *job) {
	src, dst, weights := j.floats("src"), j.floats("dst"), j.floats("weights")
	width, height, radius := j.int("width"), j.int("height"), j.int("radius")
	for y := range j.Global[1] {
		for x := range j.Global[0] {
			sum := 0.0
			for dy := range 2*radius + 1 {
				row := src[min(max(y+dy-radius, 0), height-1)*width:]
				for dx, weight := range weights[dy*(2*radius+1):][:2*radius+1] {
					sum += float64(weight) * float64(row[min(max(x+dx-radius, 0), width-1)])
				}
			}
			dst[y*width+x] = float32(sum)
		}
	}
}

// product passes the top left corner of a times b, n by n matrices, to store.
func product[T float32 | float64](a, b []T, n, columns, rows int, store func(at int, sum float64)) {
	sums := make([]float64, columns)
	for row := range rows {
		clear(sums)
		for k, x := range a[row*n:][:n] {
			for column, y := range b[k*n:][:columns] {
				sums[column] += float64(x) * float64(y)
			}
		}
		for column, sum := range sums {
			store(row*n+column, sum)
		}
	}
}

func dgemm(j *job) {
	c, alpha, beta := j.doubles("C"), j.double("alpha"), j.double("beta")
	product(j.doubles("A"), j.doubles("B"), j.int("n"), 4*j.Global[0], 4*j.Global[1],
		func(at int, sum float64) { c[at] = alpha*sum + beta*c[at] })
}

func sgemm(j *job) {
	c := j.floats("C")
	product(j.floats("A"), j.floats("B"), j.int("n"), j.Global[0], j.Global[1],
		func(at int, sum float64) { c[at] = float32(sum) })
}

func fftPass(j *job) {
	src, dst, span, quarter := j.floats("src"), j.floats("dst"), j.int("span"), j.Global[0]
	twiddles := make([]complex128, 4*span)
	for k := range twiddles {
		twiddles[k] = cmplx.Rect(1, -2*math.Pi*float64(k)/float64(4*span))
	}
	for i := range quarter {
		k := i % span
		for out := range 4 {
			var sum complex128
			for in := range 4 {
				at := 2 * (i + in*quarter)
				sum += complex(float64(src[at]), float64(src[at+1])) * twiddles[in*(k+out*span)%(4*span)]
			}
			at := 2 * (4*(i-k) + k + out*span)
			dst[at], dst[at+1] = float32(real(sum)), float32(imag(sum))
		}
	}
}

func geodesy(j *job) {
	latitude, longitude, intensity := j.doubles("latitude"), j.doubles("longitude"), j.doubles("intensity")
	lat0, lon0, exponent := j.double("lat0"), j.double("lon0"), j.double("exponent")
	for i := range j.Global[0] {
		s, t := math.Sin((latitude[i]-lat0)/2), math.Sin((longitude[i]-lon0)/2)
		h := s*s + math.Cos(lat0)*math.Cos(latitude[i])*t*t
		km := 2 * 6371 * math.Atan2(math.Sqrt(h), math.Sqrt(1-h))
		intensity[i] = math.Log1p(1e6 * math.Exp(-km/9000) / math.Pow(km+10, exponent))
	}
}

func histogram(j *job) {
	bins := j.uints("bins")
	for _, b := range j.bytes("data")[:j.uints("n")[0]] {
		bins[b]++
	}
}

func imageRotate(j *job) {
	src, dst := j.bytes("src"), j.bytes("dst")
	srcWidth, dstWidth := j.Args[0].ImageWidth, j.Args[1].ImageWidth
	srcHeight, dstHeight := len(src)/4/srcWidth, len(dst)/4/dstWidth
	turn := complex(float64(j.float("cosine")), float64(j.float("sine")))
	centre := func(width, height int) complex128 { return complex(float64(width-1), float64(height-1)) / 2 }
	for y := range j.Global[1] {
		for x := range j.Global[0] {
			p := (complex(float64(x), float64(y))-centre(dstWidth, dstHeight))*turn + centre(srcWidth, srcHeight)
			left, top := math.Floor(real(p)), math.Floor(imag(p))
			var sums [4]float64
			for _, corner := range [4][2]float64{{left, top}, {left + 1, top}, {left, top + 1}, {left + 1, top + 1}} {
				weight := (1 - math.Abs(real(p)-corner[0])) * (1 - math.Abs(imag(p)-corner[1]))
				at := min(max(int(corner[1]), 0), srcHeight-1)*srcWidth + min(max(int(corner[0]), 0), srcWidth-1)
				for c := range sums {
					sums[c] += weight * float64(src[4*at+c])
				}
			}
			for c, sum := range sums {
				dst[4*(y*dstWidth+x)+c] = uint8(math.Round(sum))
			}
		}
	}
}

func kmeans(j *job) {
	points, centres, labels, features := j.floats("points"), j.floats("centres"), j.ints("labels"), j.int("features")
	distances := make([]float64, j.int("clusters"))
	for p := range j.Global[0] {
		clear(distances)
		for c := range distances {
			for f, x := range points[p*features:][:features] {
				d := float64(x) - float64(centres[c*features+f])
				distances[c] += d * d
			}
		}
		labels[p] = int32(slices.Index(distances, slices.Min(distances)))
	}
}

func mandelbrot(j *job) {
	counts, x0, y0, pixel, limit := j.ints("counts"), j.float("x0"), j.float("y0"), j.float("pixel"), int32(j.int("limit"))
	width := j.Global[0]
	parallel(j.Global[1], func(from, to int) {
		for y := from; y < to; y++ {
			for x := range width {
				cr, ci := x0+float32(x)*pixel, y0+float32(y)*pixel
				var zr, zi float32
				var n int32
				for ; n < limit && zr*zr+zi*zi <= 4; n++ {
					zr, zi = zr*zr-zi*zi+cr, 2*zr*zi+ci
				}
				counts[y*width+x] = n
			}
		}
	})
}

func monteCarlo(j *job) {
	seeds, distances, steps := j.data["seeds"].(workload.Numbers[uint64]), j.floats("distances"), j.int("steps")
	random := func(x *uint64) float64 {
		*x ^= *x >> 12
		*x ^= *x << 25
		*x ^= *x >> 27
		return float64(*x*0x2545F4914F6CDD1D>>40) / (1 << 24)
	}
	for i := range j.Global[0] {
		var position complex128
		for range steps {
			angle := 2 * math.Pi * random(&seeds[i])
			position += cmplx.Rect(random(&seeds[i]), angle)
		}
		distances[i] = float32(cmplx.Abs(position))
	}
}

func nbody(j *job) {
	velocities, softening, dt := j.floats("velocities"), j.float("softening"), j.float("dt")
	type body struct{ x, y, z, mass float32 }
	bodies := make([]body, 0, j.int("n"))
	for b := range slices.Chunk(j.floats("bodies"), 4) {
		bodies = append(bodies, body{b[0], b[1], b[2], b[3]})
	}
	parallel(j.Global[0], func(from, to int) {
		for i := from; i < to; i++ {
			var ax, ay, az float32
			self := bodies[i]
			for _, other := range bodies {
				dx, dy, dz := other.x-self.x, other.y-self.y, other.z-self.z
				squared := dx*dx + dy*dy + dz*dz + softening
				pull := other.mass / (squared * sqrt32(squared))
				ax, ay, az = ax+dx*pull, ay+dy*pull, az+dz*pull
			}
			velocities[4*i] += ax * dt
			velocities[4*i+1] += ay * dt
			velocities[4*i+2] += az * dt
		}
	})
}

func pixelBlend(j *job) {
	front, back, dst := j.bytes("front"), j.bytes("back"), j.bytes("dst")
	width, saturation := j.int("width"), float64(j.float("saturation"))
	for y := range j.Global[1] {
		for x := range j.Global[0] {
			at := 4 * (y*width + x)
			alpha := float64(front[at+3]) / 255
			var colour [4]float64
			for c := range colour {
				colour[c] = alpha*float64(front[at+c]) + (1-alpha)*float64(back[at+c])
			}
			luma := 0.299*colour[0] + 0.587*colour[1] + 0.114*colour[2]
			for c, v := range colour {
				if c < 3 {
					v = luma + (v-luma)*saturation
				}
				dst[at+c] = uint8(min(max(v, 0), 255) + 0.5)
			}
		}
	}
}

type vector struct{ x, y, z float32 }

func (a vector) plus(k float32, b vector) vector {
	return vector{a.x + k*b.x, a.y + k*b.y, a.z + k*b.z}
}
func (a vector) dot(b vector) float32 { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) unit() vector         { return vector{}.plus(1/sqrt32(a.dot(a)), a) }

type sphere struct {
	centre, colour      vector
	radius, reflectance float32
}

// firstHit returns the nearest sphere along a ray, or nil, and its distance.
func firstHit(spheres []sphere, origin, direction vector) (nearest *sphere, distance float32) {
	for i := range spheres {
		s := &spheres[i]
		to := s.centre.plus(-1, origin)
		along := to.dot(direction)
		if disc := along*along - to.dot(to) + s.radius*s.radius; disc >= 0 {
			if t := along - sqrt32(disc); t > 1e-3 && (nearest == nil || t < distance) {
				nearest, distance = s, t
			}
		}
	}
	return nearest, distance
}

// shade returns the light that arrives along a ray.
func shade(spheres []sphere, origin, direction vector, bounces int) vector {
	if bounces == 0 {
		return vector{}
	}
	s, distance := firstHit(spheres, origin, direction)
	if s == nil {
		return vector{}.plus(0.6+0.4*direction.y, vector{0.4, 0.6, 0.9})
	}
	point, sun := origin.plus(distance, direction), vector{0.5, 0.8, -0.6}.unit()
	normal := point.plus(-1, s.centre).unit()
	light := float32(0.1)
	if blocker, _ := firstHit(spheres, point, sun); blocker == nil {
		light += max(normal.dot(sun), 0)
	}
	reflected := shade(spheres, point, direction.plus(-2*direction.dot(normal), normal), bounces-1)
	return vector{}.plus((1-s.reflectance)*light, s.colour).plus(s.reflectance, reflected)
}

func raytrace(j *job) {
	var spheres []sphere
	for s := range slices.Chunk(j.floats("spheres"), 8) {
		spheres = append(spheres, sphere{vector{s[0], s[1], s[2]}, vector{s[4], s[5], s[6]}, s[3], s[7]})
	}
	frame, width, height := j.floats("frame"), j.int("width"), j.int("height")
	for y := range j.Global[1] {
		for x := range j.Global[0] {
			c := shade(spheres, vector{}, vector{float32(x - width/2), float32(height/2 - y), float32(width)}.unit(), 3)
			copy(frame[4*(y*width+x):], []float32{c.x, c.y, c.z, 1})
		}
	}
}

func reduce(j *job) {
	src, sums, size := j.floats("src"), j.floats("sums"), j.Local[0]
	for group := range j.Global[0] / size {
		sum := 0.0
		for _, x := range src[group*size:][:size] {
			sum += float64(x)
		}
		sums[group] = float32(sum)
	}
}

func saxpy(j *job) {
	y, a := j.floats("y"), j.float("a")
	for i, x := range j.floats("x")[:j.Global[0]] {
		y[i] += a * x
	}
}

func scan(j *job) {
	dst, totals, size := j.uints("dst"), j.uints("totals"), j.Local[0]
	for i, x := range j.uints("src")[:j.Global[0]] {
		totals[i/size] += x
		dst[i] = totals[i/size]
	}
}

func sha256Blocks(j *job) {
	blocks, k, digests := j.uints("blocks"), j.uints("k"), j.uints("digests")
	initial := [8]uint32{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}
	ror := func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }
	for id := range j.Global[0] {
		var w [64]uint32
		for i := copy(w[:], blocks[16*id:][:16]); i < 64; i++ {
			x, y := w[i-15], w[i-2]
			w[i] = w[i-16] + (ror(x, 7) ^ ror(x, 18) ^ x>>3) + w[i-7] + (ror(y, 17) ^ ror(y, 19) ^ y>>10)
		}
		a, b, c, d, e, f, g, h := initial[0], initial[1], initial[2], initial[3], initial[4], initial[5], initial[6], initial[7]
		for i := range w {
			t := h + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) + (e&f ^ ^e&g) + k[i] + w[i]
			a, b, c, d, e, f, g, h = t+(ror(a, 2)^ror(a, 13)^ror(a, 22))+(a&b^a&c^b&c), a, b, c, d+t, e, f, g
		}
		for i, x := range [8]uint32{a, b, c, d, e, f, g, h} {
			digests[8*id+i] = initial[i] + x
		}
	}
}

func spmv(j *job) {
	starts, columns, values, x, y := j.ints("row_start"), j.ints("columns"), j.floats("values"), j.floats("x"), j.floats("y")
	for row := range j.Global[0] {
		sum := 0.0
		for i := starts[row]; i < starts[row+1]; i++ {
			sum += float64(values[i]) * float64(x[columns[i]])
		}
		y[row] = float32(sum)
	}
}

func stencil(j *job) {
	u, next, nx, ny, nz, rate := j.floats("u"), j.floats("next"), j.int("nx"), j.int("ny"), j.int("nz"), j.float("rate")
	for z := 1; z < min(j.Global[2], nz-1); z++ {
		for y := 1; y < min(j.Global[1], ny-1); y++ {
			for x := 1; x < min(j.Global[0], nx-1); x++ {
				i := x + nx*(y+ny*z)
				next[i] = u[i] + rate*(u[i-1]+u[i+1]+u[i-nx]+u[i+nx]+u[i-nx*ny]+u[i+nx*ny]-6*u[i])
			}
		}
	}
}

func transpose(j *job) {
	src, dst, width, height := j.floats("src"), j.floats("dst"), j.int("width"), j.int("height")
	for y := range j.Global[1] {
		for x := range j.Global[0] {
			dst[x*height+y] = src[y*width+x]
		}
	}
}

// triad computes the last launch, which overwrites the others.
func triad(j *job) {
	a, b, c := j.floats("a"), j.floats("b"), j.floats("c")
	s := j.float("s") + float32(j.Launches-1)*float32(j.Args[3].Step)
	for i := range 4 * j.Global[0] {
		a[i] = b[i] + s*c[i]
	}
}
