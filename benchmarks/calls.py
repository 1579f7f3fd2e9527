"""The calls that the sweep times, and their operands.

A call is one line of Python. `xp` is the library, and other names are looked up in `OPERANDS`.
Lines that differ only in a name list the names in braces, as in a shell.
"""

import itertools
import re

# Drawn once by NumPy and uploaded. `n` is about the number of elements in a job.
DRAWN = {
    "a": "draw.random(n)",
    "b": "draw.random(n) + 1",
    "f": "draw.random(n, 'float32')",
    "h": "draw.random(n, 'float32').astype('float16')",
    "z": "draw.random(2 * n, 'float32').view('complex64')",
    "i": "draw.integers(0, n, n)",
    "k": "draw.integers(1, 30, n, 'int32')",
    "u": "draw.integers(0, 256, n, 'uint8')",
    "mask": "draw.random(n, 'float32') < 0.5",
    "holes": "np.where(draw.random(n, 'float32') < 0.1, np.nan, draw.random(n))",
    "edges": "np.linspace(0, 1, 101)",
    "taps": "draw.random(9)",
    "starts": "np.arange(0, n, 50)",
    "picks": "draw.integers(0, rows, rows)",
    "square": "draw.random((side, side)) + side * np.eye(side)",
    "definite": "np.cov(draw.random((side, 2 * side)))",
    "batch": "draw.random((n // 160, 1, 1)) + np.eye(4)",
    "identity": "np.eye(side)",
    # These are written to.
    "w": "draw.random(n)",
    "tally": "draw.integers(0, n, n)",
    "product": "draw.random((side, side))",
    "target": "draw.random((rows, columns))",
}

# Evaluated by each library, outside the timing.
DERIVED = {
    "m": "a[: rows * columns].reshape(rows, columns)",
    "mf": "f[: rows * columns].reshape(rows, columns)",
    "mk": "k[: rows * columns].reshape(rows, columns)",
    "mz": "z[: rows * columns].reshape(rows, columns)",
    "mmask": "mask[: rows * columns].reshape(rows, columns)",
    "mholes": "holes[: rows * columns].reshape(rows, columns)",
    "tall": "a[: n // 3 * 3].reshape(-1, 3)",
    "wide": "a[: n // 3 * 3].reshape(3, -1)",
    "short": "f[: n // 32 * 32].reshape(-1, 32)",
    "cube": "f[: n // 120 * 120].reshape(-1, 20, 6)",
    "image": "u[: rows * (columns // 3) * 3].reshape(rows, -1, 3)",
    "strided": "a[::2]",
    "inner": "m[1:-1, 1:-1]",
    "row": "b[:columns]",
    "column": "b[:rows]",
    "line": "b[:side]",
    "host": "np.linspace(0, 1, n)",  # a NumPy array for every library
    "rng": "xp.random.default_rng(0)",
}

OPERANDS = DRAWN | DERIVED

REDUCTIONS = """
xp.{sum,prod,max,min,mean,std,var,argmax,argmin,ptp,average,count_nonzero}(a)
a.{sum,prod,max,min,mean,std,var,argmax,argmin}()
xp.{amax,amin}(f)
xp.{any,all,count_nonzero,sum}(mask)
mask.{any,all}()
xp.{sum,max,argmax}({k,u,strided,inner})
xp.sum({f,h,z})
xp.{sum,max,var,argmax}({m,tall,wide,short}, {0,1})
xp.{sum,max}(cube, {0,1,2})
cube.mean((0, 2))
image.mean({2,(0, 1)})
m.T.sum(0)
mmask.{any,sum}({0,1})
xp.average(m, 1, weights=row)
xp.{nansum,nanprod,nanmax,nanmin,nanmean,nanstd,nanvar,nanargmax,nanargmin}(holes)
xp.{nanmean,nanmax}(mholes, 0)
xp.{allclose,array_equal,array_equiv}(a, b)
xp.add.reduce(m)
xp.add.reduceat(a, starts)
xp.add.accumulate(a)
xp.{cumsum,cumprod,cumulative_sum,cumulative_prod}(a)
a.{cumsum,cumprod}()
xp.{nancumsum,nancumprod}(holes)
xp.cumsum({k,mask,strided})
xp.cumsum({m,tall,wide,short}, {0,1})
xp.{diff,ediff1d,gradient,trapezoid,unwrap}(a)
xp.diff({m,tall}, axis={0,1})
xp.gradient({m,cube})
xp.{cov,corrcoef}(wide)
xp.{convolve,correlate}(a, taps, 'same')
"""

SHAPES = """
xp.{concatenate,concat,stack,hstack,vstack,dstack,column_stack}([a, b])
xp.stack([f, f, f], -1)
xp.concatenate([{m, m,tall, tall}], 1)
xp.concatenate([row] * 40)
xp.block([[m, m], [m, m]])
xp.append(a, b)
xp.r_[a, b]
xp.c_[a, b]
xp.insert(a, 5, 1.0)
xp.delete(a, 5)
xp.delete(m, picks[:5], 1)
xp.pad({a,m,image}, 2)
xp.pad(m, 2, {'edge','wrap','reflect','symmetric','mean','linear_ramp'})
xp.roll(a, 7)
xp.roll({m,tall}, 1, {0,1})
xp.tile({a,tall}, 2)
xp.tile(row, (rows, 1))
xp.repeat(a, 3)
m.repeat(2, {0,1})
xp.repeat(a[: n // 15], k[: n // 15])
xp.resize(row, n)
xp.{copy,array,ascontiguousarray,ravel}(m.T)
xp.asfortranarray(m)
xp.ascontiguousarray({strided,inner,tall.T,wide.T,a[::-1],image.transpose(2, 0, 1)})
a.copy()
inner.{flatten,ravel}()
{a,k,u,h}.astype('float32')
xp.astype(f, 'int32')
xp.{asarray,asanyarray}(f, 'float64')
xp.asarray_chkfinite(a)
xp.{flip,fliplr,flipud,rot90,transpose,permute_dims,matrix_transpose,squeeze}(m)
xp.{atleast_1d,atleast_2d,atleast_3d}(a)
xp.{swapaxes,moveaxis,rollaxis}(cube, 2, 0)
xp.expand_dims(m, 1)
xp.reshape(m, -1)
m.{transpose,squeeze,diagonal,trace}()
m.reshape(-1)
m.swapaxes(0, 1)
a.view('int64')
xp.broadcast_to(row, m.shape)
xp.broadcast_arrays(m, row)
xp.{split,array_split,vsplit}(wide, 3)
xp.hsplit(tall, 3)
xp.dsplit(cube, 3)
xp.unstack(wide)
xp.lib.stride_tricks.sliding_window_view(a, 5).mean(1)
xp.lib.stride_tricks.as_strided(a, (n // 2, 2), (8, 8)).copy()
xp.trim_zeros(u)
"""

CREATION = """
xp.{zeros,ones,empty,arange,bartlett,blackman,hamming,hanning}(n)
xp.kaiser(n, 5.0)
xp.full(n, 2.5)
xp.{zeros_like,ones_like,empty_like}(m)
xp.full_like(m, 2.5)
xp.{linspace,logspace,geomspace}({1, 2, n,row, 3, rows})
xp.{eye,identity,tri,tril_indices,triu_indices,diag_indices}(rows)
xp.{tril_indices_from,triu_indices_from,diag_indices_from}(m[:rows, :rows])
xp.mask_indices(rows, xp.triu)
xp.{diag,diagflat}(row)
xp.{diag,diagonal,trace,tril,triu}(m)
xp.vander(a[: n // 5], 5)
xp.{meshgrid,outer,add.outer}(row, column)
xp.ix_(picks, picks)
xp.indices((rows, columns))
xp.{mgrid,ogrid}[:rows, :columns]
xp.fromfunction(xp.add, (rows, columns))
"""

INDEXING = """
a[{i,mask,k}]
m[picks]
m[:, picks]
m[picks, picks]
tall[{i[: n // 9] // 4,mask[: n // 3]}]
edges[image // 3]
xp.take(a, i)
m.take(picks, {0,1})
xp.take_along_axis(m, mk % 20, 1)
xp.put_along_axis(target, mk[:, :5] % 20, 1.0, 1)
w[{i,mask}] = 0.5
w[i] = a
w[::2] = strided
target[{picks,1:-1,...}] = row
target[:, 3] = column
xp.put(w, i, a)
w.put(i, a)
xp.{putmask,place}(w, mask, a)
xp.copyto(w, a, where=mask)
xp.fill_diagonal(target, 1.0)
w.fill(0.5)
xp.{add,maximum}.at(w, {i,k}, a)
xp.{nonzero,flatnonzero,argwhere,where}(mask)
xp.{nonzero,argwhere}(mmask)
a.nonzero()
xp.{compress,extract}(mask, a)
m.compress(mask[:rows], 0)
xp.choose(k % 3, wide[:, :1])
mask.astype('int8').choose(xp.stack([a, b]))
xp.unravel_index(i, (rows + 1, columns))
xp.ravel_multi_index((k, k), (30, 30))
"""

ORDER = """
xp.{sort,argsort}({a,f,k,u})
xp.{sort,argsort}({m,tall,short}, {0,1})
a.argsort()
w[...] = a; w.sort()
w[...] = a; w.partition(5)
xp.sort_complex(z[: n // 10])
xp.lexsort(wide)
xp.{partition,argpartition}(a, {5,n // 2})
short.argpartition(5)
xp.{median,nanmedian}(a)
xp.median({m,tall,short}, 1)
xp.nanmedian(mholes, 0)
xp.{quantile,percentile,nanquantile,nanpercentile}(a, [0.1, 0.9])
xp.{unique,unique_values,unique_counts,unique_inverse,unique_all}(k)
xp.unique({a,u})
xp.{union1d,intersect1d,setdiff1d,setxor1d}(i[: n // 2], i[n // 2 :])
xp.isin(i, {picks,i[::3]})
xp.searchsorted(edges, a)
starts.searchsorted(i)
xp.digitize(a, edges)
xp.interp(a, edges, edges)
xp.bincount({k,u,i})
xp.bincount(k, a)
xp.histogram({a,f,u}, 100)
xp.histogram(a, edges)
xp.histogram_bin_edges(a, 100)
xp.histogram2d(a, b, 30)
xp.histogramdd(tall, 8)
"""

ELEMENTWISE = """
{a,f,h,z,k,u,strided,inner,m.T} + 1
a {+,*,/,<} b
a + {f,k}
z {*,/} z
k {//,%,**} 3
a ** {2,0.5,3}
m + {row,column[:, None],m[::-1, ::-1]}
m[:rows, :rows] + m[:rows, :rows].T
tall {*,-} {taps[:3],tall[:, :1]}
image * taps[:3]
w += a
xp.add(a, b, out=w)
xp.{exp,log,sin,tanh,sqrt,absolute}({f,z})
xp.where(mask, {a, b,f, 0,u, u})
xp.clip({a,f}, 0.2, 0.8)
u.clip(10, 200)
xp.clip(a, a, b)
xp.select([mask, a > 0.5], [a, b])
xp.piecewise(a, [mask, ~mask], [1.0, 2.0])
xp.{round,around}(a, 2)
a.round()
xp.{fix,sinc,i0,frexp,modf,nan_to_num,isneginf,isposinf}(a)
xp.{divmod,isclose}(a, b)
xp.{angle,real,imag,iscomplex,isreal,real_if_close,conjugate}(z)
z.{conj,conjugate}()
xp.make_complex(a, b)
xp.polyval(taps, a)
xp.polyfit(a[: n // 10], b[: n // 10], 3)
special.{entr,erf,erfc,erfcinv,erfinv,expit,gamma,gammaln,log_expit,logit,ndtr,ndtri}(a)
special.{rel_entr,xlogy,xlog1py}(a, b)
special.{softmax,log_softmax,logsumexp}(mf, axis=1)
special.softmax(short, axis=1)
"""

OPERATORS = """
{-,+}a
abs(a)
~{k,mask}
a {-,//,%,**,<=,>,>=,==,!=} b
2.0 {+,-,*,/,//,%,**} b
i {&,|,^,<<,>>} k
mask {&,|,^} mask
divmod(a, b)
w {-,*,/,//,%,**}= 1.0
tally {&,|,^,<<,>>}= k
product @= identity
a[5] in a
m.{T,mT}
z.{real,imag}
m[{5,1:-1,::-1,None}]
m.flat[{5,::2,i[: n // 2] // 2}]
target.flat[::2] = 0.5
m.T.flat.copy()
list(m)
"""

HOST = """
xp.array({host,[0.5] * (n // 100)})
xp.fromiter(range(n // 100), 'int64')
w[...] = host
{a,strided}.tobytes()
a[: n // 100].tolist()
a[5].item()
float(a.sum())
w[5] = 0.5
repr(m)
xp.{shares_memory,may_share_memory}(a, strided)
"""

UFUNCS = """
xp.{arccos,arcsin,arcsinh,arctan,arctanh,cbrt,ceil,cos,cosh,deg2rad,degrees,exp,exp2,expm1}(a)
xp.{fabs,floor,isfinite,isinf,isnan,log,log10,log1p,log2,negative,positive,rad2deg,radians}(a)
xp.{absolute,arccosh,reciprocal,rint,sign,signbit,sin,sinh,spacing,sqrt,square,tan,tanh,trunc}(b)
xp.{add,arctan2,copysign,divide,equal,float_power,floor_divide,fmax,fmin,fmod,greater}(a, b)
xp.{greater_equal,heaviside,hypot,less,less_equal,logaddexp,logaddexp2,maximum,minimum}(a, b)
xp.{multiply,nextafter,not_equal,power,remainder,subtract}(a, b)
xp.{bitwise_and,bitwise_or,bitwise_xor,gcd,lcm,left_shift,right_shift}(i, k)
xp.{bitwise_count,invert}(k)
xp.{logical_and,logical_or,logical_xor}(mask, mask)
xp.logical_not(mask)
xp.ldexp(a, k)
"""

LINEAR = """
xp.{dot,vdot,inner,vecdot}(a, b)
a.dot(b)
xp.{matmul,dot,tensordot,linalg.matmul,linalg.tensordot}(square, square)
{m @ row,column @ m,tall @ taps[:3],tall.T @ tall,batch @ batch,short @ short[:8].T}
tall @ taps.reshape(3, 3)
mk[:side, :side] @ mk[:side, :side]
xp.matvec(m, row)
xp.vecmat(column, m)
xp.einsum({'ij,ij->i','ij,ij->j','ij,ij'}, m, m)
xp.einsum('ij,ij->i', tall, tall)
xp.einsum('ij,jk', square, square)
xp.kron(m[::2, ::2], batch[0, :2, :2])
xp.{cross,linalg.cross,linalg.vecdot}(tall, tall)
xp.linalg.outer(row, column)
xp.linalg.{norm,vector_norm,matrix_norm,trace,diagonal,matrix_transpose}(m)
xp.linalg.norm(tall, axis=1)
xp.linalg.{inv,det,slogdet,qr}(square)
xp.linalg.{cholesky,eigh,eigvalsh}(definite)
xp.linalg.{svd,svdvals,pinv,cond,matrix_rank,eig,eigvals}(square[::3, ::3])
xp.linalg.{solve,tensorsolve}(square, line)
xp.linalg.lstsq(tall[: n // 30], b[: n // 30])
xp.linalg.tensorinv(square, 1)
xp.linalg.matrix_power(square, 5)
xp.linalg.multi_dot([square, square, line])
xp.linalg.{inv,det,cholesky}(batch)
xp.linalg.solve(batch, batch)
xp.fft.{fft,ifft,irfft,hfft}(z[:smooth], smooth)
xp.fft.{rfft,ihfft}(f[:smooth])
xp.fft.{fft2,ifft2,fftn,ifftn,irfft2,irfftn}(z[: smooth // 64 * 64].reshape(64, -1))
xp.fft.{rfft2,rfftn}(f[: smooth // 64 * 64].reshape(64, -1))
xp.fft.fft(short)
xp.fft.{fftshift,ifftshift}(mz)
xp.fft.{fftfreq,rfftfreq}(n)
"""

RANDOM = """
{xp.random,rng}.{random,standard_normal,standard_exponential,standard_cauchy}(n)
xp.random.{rand,randn,random_sample}(n)
{xp.random,rng}.{uniform,normal,lognormal,gumbel,laplace,logistic,beta,gamma,f}(2.0, 3.0, n)
{xp.random,rng}.{exponential,chisquare,pareto,poisson,power,rayleigh,weibull}(3.0, n)
{xp.random,rng}.{standard_gamma,standard_t,geometric}(0.5, n)
{xp.random,rng}.{binomial,negative_binomial}(20, 0.3, n)
{xp.random,rng}.triangular(0.0, 1.0, 3.0, n)
{xp.random,rng}.dirichlet(taps, n // 9)
{xp.random,rng}.multivariate_normal(taps[:4], batch[0], n // 4)
{xp.random.randint,rng.integers}(0, 1000, n)
{xp.random,rng}.{permutation,bytes}(n)
{xp.random,rng}.choice(row, n)
{xp.random,rng}.shuffle(w)
rng.permuted(m, axis=1)
rng.random(n, 'float32')
"""

# A comma divides choices unless a space follows it or it is inside quotes.
CHOICE = re.compile(r"(?:'[^']*'|, |[^,])+")


def expand(line: str) -> list[str]:
    """Every combination of the choices in braces."""
    parts = re.split(r"[{}]", line)
    choices = [CHOICE.findall(part) if at % 2 else [part] for at, part in enumerate(parts)]
    return ["".join(chosen) for chosen in itertools.product(*choices)]


TABLES = [
    REDUCTIONS, SHAPES, INDEXING, ORDER, ELEMENTWISE, CREATION, LINEAR, UFUNCS, RANDOM, OPERATORS,
    HOST,
]  # fmt: skip
CALLS = [call for table in TABLES for line in table.strip().splitlines() for call in expand(line)]
