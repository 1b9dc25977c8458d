"""These names and wordings tell CNTK's errors from those of other libraries.

Each constant is a regular expression.
"""

import functools
import os
from typing import FrozenSet


def _any(*alternatives: str) -> str:
    return "|".join(alternatives)


# These libraries give errors like CNTK's, and CNTK never calls them. Keras is not one: it may run on CNTK.
RIVALS = _any(
    r"tensorflow|tensorrt|tflite|(?:py)?torch(?:vision|audio)?|aten|c10(?!\d)|theano|aesara|pygpu|gpuarray|mxnet|dmlc",
    r"caffe2?|cupy|chainer|paddle(?:paddle)?|jax(?:lib)?|xla|mindspore|oneflow|darknet|dynet|dlib|kaldi(?=::)",
    r"onnxruntime|openvino|tvm|numba|pycuda|skcuda|cudf|cuml|faiss|xgboost|lightgbm|catboost|mpi4py|horovod|petsc",
    r"deeplearning4j|nd4j|emgu|opencvsharp|tensorflowsharp|torchsharp|managedcuda|microsoft\.ml|ggml|gromacs|lammps",
)
# They run the user's code, so they stand in any traceback.
RUNNERS = _any(
    r"IPython|ipykernel\w*|traitlets|tornado|zmq|spyder\w*|debugpy|ptvsd|pydevd|_?pytest|pluggy",
    r"decorator|six|future|pkg_resources|pip|conda|cntk_nbhelp",
)
CNTK_MODULES = _any(
    r"_*init_*|axis|blocks|contrib|core|debugging|default_options|device|distributed|eval|functions|graph|initializer",
    r"internal|io|layers|learners?|logging|losses|metrics|misc|ops|random|tensor|utils|variables",
    r"trainer|train(?=/)",
)
# CNTK's binaries link to or load these, on any release.
CNTK_LIBRARIES = _any(
    r"cntk|evaldll|evalwrapper|^(?:lib)?(?:eval|mpi|msmpi|open-?(?:rte|pal)|python|nccl|multiverso)",
    r"^(?:lib)?(?:cuda|nvml|nvidia|nvcuda|mklml|mkldnn|iomp|gomp|acml|openblas|protobuf|boost|hwloc|numa|ibverbs)",
    r"^(?:lib)?(?:opencv_|png|jasper|jpeg|tiff|zip|z\.|zlib|stdc\+\+|msvc|vcruntime|vcomp|cu(?:dnn|blas|rand|sparse))",
)
# No release of CNTK links to MPICH, or to Open MPI 2, CUDA 10.1, cuDNN 8, Python 3.7 or anything later.
UNUSED_LIBRARIES = _any(
    r"^libmpi(?:ch|fort|(?:_cxx)?\.so\.[24]0)",
    r"^libcu(?:da\w+|blas\w*|rand|sparse)\.so\.(?:1[1-9]|10\.[1-9])|^libcudnn\w*\.so\.[89]|^libpython3\.(?:[7-9]|1\d)",
)

# Only CNTK writes these.
CNTK_WORDING = _any(
    r"EXCEPTION occurred|About to throw exception|Inside File: .{1,300} Line: \d+ +Function:",
    r"as the process wide default device|With (?:ASGD|1bit-SGD): (?:yes|no)|ping \[requestnodes",
    r"CNTK::|\bCNTK\.[A-Z]|\bCntk\.[A-Z]|CNTK [Bb]ackend(?: warning)?:|_cntk_py|(?:module|from|named) '?cntk\b(?!-)",
    r"\b(?:Input|Output|Parameter|Constant|Placeholder)\('[^']{0,200}', \[",
)
# Only CNTK's API has these names.
CNTK_CALLS = _any(
    r"\b(?:(?:Image|CTF|CBF|HTK\w+)Deserializer|MinibatchSource\w*|StreamDefs?|learning_(?:rate|parameter)_schedule)\b",
    r"\.(?:train|test|next)_minibatch\(|\binput_variable\(|\.find_by_name\([^()]*\)\.(?:owner|outputs?)\b",
    r"\bC\.(?:(?:layers|ops|io|sequence|logging|learners)\.\w|(?:Trainer|times|combine|load_model|parameter)\()",
    r"\bC\.(?:Function\.load\(|ModelFormat\.)",
    r"\b(?:cross_entropy_with_softmax|ProgressPrinter|momentum_as_time_constant_schedule"
    r"|learning_parameter_schedule_per_sample)\b",
    r"name '(?:input_variable|placeholder_variable|momentum_sgd|adam_sgd|UnitType|(?:try_)?set_default_device)'",
    r"\b(?:MinibatchData|NDArrayView|NDShape|DeviceDescriptor|StreamInformation|MBLayout|roipooling)\b",
)
# These reach a user from CNTK, its installers and its examples: the languages' own types, and few others.
CNTK_EXCEPTIONS = _any(
    r"(?i:runtime|value|type|attribute|import|moduleNotFound|notImplemented|key|index|name|assertion|system"
    r"|memory)Error",
    r"(?:OS|IO|Windows|Overflow|FileNotFound|Permission|Logic|Link)?Error|\w*Warning|Exception|\w*Fault",
    r"(?:System|java|Microsoft)\.[\w.]+|(?:Application|Argument|SEH|Runtime|Dll|TypeInit|InvalidOperation)\w*",
)
OTHER_NATIVE_EXCEPTIONS = r"throwing an instance of '(?!Microsoft::MSR)"  # CNTK's carry a call stack.
OTHER_PROTOTYPES = r"prototypes are:\s+(?!CNTK|std::)\w+::"
# Other libraries word their errors and lay out their logs in these ways, and CNTK does not.
RIVAL_WORDING = _any(
    r"\[ONNXRuntimeError\]|OnnxRuntimeException|\[ErrorCode:\w+\]|; hostname=\S* ; file=|Non-zero status code",
    r"Load model from .{1,400} failed:|\[ShapeInferenceError\] Attribute|\bValidationError:",
    # ONNX Runtime inherited CNTK's "CUDA failure 2: … ; expr=…", but writes CUDNN and ends with a semicolon.
    r"CUDNN failure \d+: \w+ ; GPU=|; expr=[^;\n]{1,400}\); ?(?:\n|$)|Cuda failure|Could not load dynamic library",
    r"(?:CUDA|cuDNN|CUDNN|cuBLAS|CUBLAS|NCCL) error(?::| at | executing| in)|(?:cuda|cublas) runtime error",
    r"CUDA out of memory\.|\bCUDA_ERROR_[A-Z]|\bcudaError[A-Z]\w+:|\bCudaNdarray|\bTH[CN]\w+\.c",
    r"\b(?:CUDARuntime|CUDADriver|CuDNN|CUBLAS|CURAND|CUSPARSE|GpuArray)(?:Error|Exception)",
    r"\b(?:ERROR|WARNING|LOG) \([\w-]+(?:\[[^\]]{1,40}\])?:\w+\(\):[\w-]+\.cc?:\d+\)",  # This is Kaldi's.
    r"Check failed: |\b[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ +\d+ \S+:\d+\]|\.cc:\d+\] |\[bt\] \(\d",
    r"\b(?:InvalidArgument|ResourceExhausted|FailedPrecondition|Unimplemented|DataLoss|MXNet|EnforceNotMet)Error\b",
    r"You must feed a value for placeholder|OOM when allocating|Apply node that caused|\[\[(?:\{\{node|Node:|node) ",
    r"\b(?:pandas|sklearn|scipy|h5py|matplotlib|google\.protobuf|onnx|cv2|PIL)\.[\w.]{0,80}(?:[Ee]rror|Exception):",
)
# Python, NumPy, a runtime or MPI say these for any program, so they are CNTK's only if something shows it.
COMMON_WORDING = _any(
    r"(?<!failure \d: )(?<!failure \d\d: )(?<!failure \d{3}: )\bCU(?:DNN|BLAS|SPARSE|RAND)_STATUS_[A-Z]{4}",
    r"could not (?:be )?broadcast|cannot reshape array|setting an array element|Unable to allocate|\bMemoryError",
    r"numpy\.(?:core|dtype|ufunc)|compiled against API version|truth value of an array|out of bounds for axis",
    r"(?:list|tuple|string) index out of range|maximum recursion depth|could not convert string|\[Errno \d+\]",
    r"unsupported operand type|(?:can't|cannot) pickle|'(?:NoneType|list|tuple|dict|int|float|str)' object",
    r"std::bad_alloc|(?:AccessViolation|BadImageFormat|OutOfMemory|NullReference)Exception",
    r"MPI_ABORT was invoked|mpi(?:run|exec) (?:noticed|detected|has|was unable)|not enough slots available",
    r"Error when checking (?:model )?(?:input|target)|is incompatible with (?:the )?layer|Unknown layer",
    r"OSError: (?:lib|/)|Unable to open file \(|GraphViz's executables",
    r"argument must be a string|not supported between instances|(?i:unknown data[ _]?type)",
    r"Failed to load model: '[^' ]*[./\\][^' ]*'|Input dimensions \(",  # CNTK gives a reason, and square brackets.
    r"Plugin not found: '(?![^']*(?:Reader|Writer|\.dll|\.so))",
    r"(?:Environment|IO|Permission|FileNotFound|Syntax|Indentation|Name|UnicodeDecode)Error",
)
# The loader, the GPU's libraries and others that CNTK uses say these. With nothing around, they are taken as CNTK's.
BORROWED_WORDING = _any(
    r"DLL load failed|cannot open shared object|undefined symbol|version .(?:GLIBC|CXXABI)|[Uu]nable to load DLL",
    r"cannot import name|External component has thrown|SEHException|bad allocation|SWIG director|OMP: |Intel MKL",
    r"(?:CU[A-Z]+|cuDNN|NCCL) failure|CUDA driver|CUDA-capable|illegal memory access|kernel image|out of memory",
    r"protocol message|libprotobuf|OpenCV|libpng|JPEG|MPI_[A-Z]|\bMPI error|\b(?:ORTE|OPAL|mca)\b",
    r"Segmentation fault|free\(\): |malloc\(\): |double free|Illegal instruction|SIG[A-Z]{3}|core dumped",
    r"[Kk]ernel (?:died|appears)|CRT not init|R6030",
    r"No module named '?(?:utils\.|cython_|cpu_nms)",
    r"\bmpi(?:run|exec)\b|msmpi|without calling finalize|ended prematurely",
    r"vector<\w+> too long|invalid \w+<|std::|_M_range_check|operation not supported|supported wheel|HTTP error",
)
# Compilers and linkers name the file that they were working on, which shows whose build it is.
BUILD_WORDING = _any(
    r"error [A-Z]{1,3}\d{4}|undefined reference|unresolved external|nvcc fatal|cannot find -l|No rule to make target",
    r"\.(?:cpp|cc|cu|c|h|hpp)(?:\(\d+\)|:\d+)[:\d]* ?(?:fatal )?error(?!: \(-\d)",  # With a code, it is OpenCV's.
    r"unsupported GNU version|CMake Error",
)
CNTK_SOURCES = _any(
    r"Source[\\/](?:Math|Common|ComputationNetworkLib|Readers|SGDLib|ActionsLib|EvalDll"
    r"|SequenceTrainingLib|Multiverso)",
    r"Source/\.\./(?:Tests|Examples)/",
    r"\b(?:BestGpu|CuDnn[A-Z]\w+|[CG]PU(?:Sparse)?Matrix\w*|GPUTensor|GPUWatcher"
    r"|(?:SampleMode|Sequence|FrameMode)Packer|BackCompat|Computation(?:Node|Network)\w*)\.",
    r"\b(?:MathCUDA|Math|SGDLib|ActionsLib|EvalDll|\w+Reader|ReaderLib)\.vcxproj",
)


def is_swig_name(name: str) -> bool:
    """Return whether CNTK's Python binding has this function, or the class of this method."""
    return name in _swig_names() or (name[:1].isupper() and name.partition("_")[0] in _swig_names())


@functools.lru_cache(maxsize=None)
def _swig_names() -> FrozenSet[str]:
    """Return the classes and functions of `cntk.cntk_py`."""
    with open(os.path.join(os.path.dirname(__file__), "swig_names.txt"), encoding="ascii") as stream:
        return frozenset(stream.read().split())
