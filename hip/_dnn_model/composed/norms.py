"""Instance norm, adaptive layer norm and the sums of each channel, as reductions and pointwise operations."""

from __future__ import annotations

from hip._dnn_model import shapes
from hip._dnn_model.composed.composer import Composed, Composer
from hip._dnn_model.enums import ErrorCode
from hip._dnn_model.errors import require
from hip._dnn_model.norms import Norm
from hip._dnn_model.operation import may_read, may_write, reads, writes
from hip._dnn_model.tensor import Tensor


def _channel_dims(x: Tensor) -> list[int]:
    return [1, x.dims[1]] + [1] * (len(x.dims) - 2)


class _OverPositions(Norm):
    """Each channel of each sample has its own statistics."""

    family = "instance"

    @property
    def statistic_dims(self) -> list[int]:
        return [*self.x.dims[:2]] + [1] * (len(self.x.dims) - 2)

    def check_scale(self) -> None:
        require(len(self.x.dims) >= 3, f"x needs batch, channel and spatial axes, and its dims are {self.x.dims}")
        shapes.expect(self.scale, "scale", _channel_dims(self.x))


class _OverFeatures(Norm):
    """Layer norm, with a scale and a bias that may differ between the samples of a batch."""

    family = "adaptive"

    @property
    def statistic_dims(self) -> list[int]:
        return [self.x.dims[0], *super().statistic_dims[1:]]

    def check_scale(self) -> None:
        x, scale = self.x.dims, self.scale.dims
        require(len(scale) == len(x) >= 2, f"scale {scale} and x {x} must have as many dims, and at least 2")
        shapes.expect_broadcast(self.scale, "scale", x)
        require(max(scale[1:]) > 1 or x[-1] == 1, f"scale must have the dims of x {x} that are normalised")


def _statistics(composer: Composer, norm: Norm, epsilon: Tensor | float) -> tuple[Tensor, Tensor, Tensor]:
    """The mean, x less the mean, and the inverse standard deviation."""
    mean = composer.reduce("AVG", norm.x, norm.statistic_dims)
    centred = composer.apply("SUB", norm.x, mean)
    variance = composer.reduce("AVG", composer.apply("MUL", centred, centred), norm.statistic_dims)
    return mean, centred, composer.apply("RSQRT", composer.apply("ADD", variance, epsilon))


class _Forward(Norm, Composed):
    bias = may_read()[0]
    epsilon = reads()[0]
    y = writes()[0]
    mean = may_write()[0]
    inv_variance = may_write()[0]

    def compose(self, composer: Composer) -> None:
        epsilon = self.epsilon
        if len(epsilon.dims) > len(self.x.dims):
            epsilon = composer.view(epsilon, [1], [1])
        mean, centred, inverse = _statistics(composer, self, epsilon)
        normalised = composer.apply("MUL", centred, inverse)
        if self.bias:
            composer.apply("ADD", composer.apply("MUL", normalised, self.scale), self.bias, into=self.y)
        else:
            composer.apply("MUL", normalised, self.scale, into=self.y)
        for statistic, output in ((mean, self.mean), (inverse, self.inv_variance)):
            if output:
                composer.copy(statistic, output)


class _Backward(Norm, Composed):
    dy = reads()[0]
    mean = may_read()[0]
    inv_variance = may_read()[0]
    dx = writes()[0]
    dscale = writes()[0]
    dbias = writes()[0]

    def infer(self) -> None:
        message = "mean and inv_variance must be given together"
        require(bool(self.mean) == bool(self.inv_variance), message, ErrorCode.ATTRIBUTE_NOT_SET)
        super().infer()

    def compose(self, composer: Composer) -> None:
        apply, dims = composer.apply, self.statistic_dims
        if self.mean and self.inv_variance:
            centred, inverse = apply("SUB", self.x, self.mean), self.inv_variance
        else:
            _, centred, inverse = _statistics(composer, self, self.default_epsilon)
        normalised, scaled = apply("MUL", centred, inverse), apply("MUL", self.dy, self.scale)
        composer.reduce("ADD", apply("MUL", self.dy, normalised), self.scale.dims, into=self.dscale)
        composer.reduce("ADD", self.dy, self.scale.dims, into=self.dbias)
        projection = apply("MUL", normalised, composer.reduce("AVG", apply("MUL", scaled, normalised), dims))
        residual = apply("SUB", apply("SUB", scaled, composer.reduce("AVG", scaled, dims)), projection)
        apply("MUL", residual, inverse, into=self.dx)


class Instancenorm(_OverPositions, _Forward):
    label = "instancenorm"


class InstancenormBackward(_OverPositions, _Backward):
    label = "instancenorm_backward"


class AdaptiveLayernorm(_OverFeatures, _Forward):
    label = "adalayernorm"


class AdaptiveLayernormBackward(_OverFeatures, _Backward):
    label = "adalayernorm_backward"


class ChannelSums(Composed):
    """The sum, and the sum of squares, of each channel."""

    label = "genstats"

    x = reads()[0]
    sum = writes()[0]
    sq_sum = writes()[0]

    def infer(self) -> None:
        require(len(self.x.dims) >= 2, f"x needs a batch axis and a channel axis, and its dims are {self.x.dims}")
        for role, tensor in self.tensors("output"):
            shapes.settle(tensor, role, _channel_dims(self.x), self.x)

    def compose(self, composer: Composer) -> None:
        composer.reduce("ADD", self.x, self.sum.dims, into=self.sum)
        composer.reduce("ADD", composer.apply("MUL", self.x, self.x), self.sq_sum.dims, into=self.sq_sum)
