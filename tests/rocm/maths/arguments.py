"""Seeded arguments for a function of hipBLAS, hipSOLVER or hipSPARSE: all but its arrays."""

import re

from codegen.description import ctype, model
from hip import check

LARGEST = 5  # of a dimension
WORKSPACE_LENGTH = 200
_DIMENSIONS = (
    "m n k kl ku mb nb kb nrhs rows cols size sizeOfMask nnz nnzA nnzB nnzD nnzb batchCount batch_count invAsize"
)
_FLOATING_TYPES = ["HIP_R_32F", "HIP_R_64F", "HIP_C_32F", "HIP_C_64F", "HIP_R_16F"]
_COMPUTE_TYPES = {"16F": "HIPBLAS_COMPUTE_16F", "32F": "HIPBLAS_COMPUTE_32F", "64F": "HIPBLAS_COMPUTE_64F"}
_NEVER_VALID = ("_FULL", "_BOTH", "_INDEX_16U")


def is_array(parameter):
    return isinstance(parameter.type, ctype.Pointer | ctype.Array)


class Arguments:
    def __init__(self, module, scope, random):
        self.scope, self.random, self._creators = scope, random, {}
        for name, function in scope.functions.items():
            if "Create" in name and len(function.params) == 1:
                handle = function.params[0].type.to
                self._creators[handle.name] = getattr(module, name)
                self._creators.setdefault(str(scope.canonical(handle)), getattr(module, name))

    def _new_handle(self, type_):
        """Made by a function that creates the type from nothing. Null stands for a stream, which has none here."""
        create = self._creators.get(type_.name) or self._creators.get(str(self.scope.canonical(type_)))
        return create and check(create())

    def _member(self, enum, data_type, mixed_types):
        if enum.name == "hipDataType":
            return enum.members[self.random.choice(_FLOATING_TYPES) if mixed_types else data_type]
        if enum.name == "hipblasComputeType_t":
            return enum.members[_COMPUTE_TYPES[data_type[-3:]]]
        return self.random.choice([value for name, value in enum.members.items() if not name.endswith(_NEVER_VALID)])

    def _number(self, name, smallest):
        random = self.random
        if name in _DIMENSIONS.split():
            return random.randint(smallest, LARGEST)
        if name.startswith("ld"):
            return LARGEST * 3 + random.randint(0, 4)  # room for a band, or for a matrix of blocks
        if name.startswith("inc"):
            return random.choice([-3, -1, 1, 2])
        if name.startswith("stride"):
            return random.choice([-1, 0, 1, 1]) * random.randint(100, 120)
        if name.startswith("job"):
            return ord(random.choice("ASON"))
        if name.startswith("lwork"):
            return WORKSPACE_LENGTH
        if name == "batchStride":
            return LARGEST + random.randint(0, 3)
        if re.search("[bB]lock(Dim|Size)|elemSize", name):
            return random.randint(1, 3)
        return random.randint(0, 1) if name == "econ" else 1

    def draw(self, function, smallest, mixed_types):
        """Every dimension is at least `smallest`. Without `mixed_types`, all of the data has one type."""
        values, data_type = {}, self.random.choice(_FLOATING_TYPES)
        for parameter in function.params:
            if is_array(parameter):
                continue
            declaration = self.scope.declaration(parameter.type)
            if isinstance(declaration, model.Enum):
                values[parameter.name] = self._member(declaration, data_type, mixed_types)
            elif isinstance(self.scope.resolve(parameter.type), ctype.Pointer):
                values[parameter.name] = self._new_handle(parameter.type)
            else:
                values[parameter.name] = self._number(parameter.name, smallest)
        _meet_preconditions(function.name, values)
        return values


def _meet_preconditions(name, values):
    if "rank" in values:
        values["rank"] = min(values["m"], values["n"], 2)
    if "ellCols" in values:
        values["rows"] *= values["ellBlockSize"]
        values["ellCols"] *= values["ellBlockSize"]
    if re.search(r"sparse.bsrx?m[mv]$", name):
        values["trans" if "trans" in values else "transA"] = 0  # the only operation that is defined
