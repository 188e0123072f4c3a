"""The composed operations, paged attention and dropout, through cuDNN's names, against PyTorch on a real GPU."""

import pytest

from hip_python_as_cuda import cudnn
from tests.dnn.harness import TOLERANCES
from tests.dnn.test_pytorch import TYPES

pytestmark = pytest.mark.gpu
FLOAT, TRAINING = cudnn.data_type.FLOAT, cudnn.norm_forward_phase.TRAINING


class Rig:
    def __init__(self, dtype):
        self.torch = torch = pytest.importorskip("torch")
        torch.manual_seed(0)
        self.F, self.dtype, self.tolerance = torch.nn.functional, getattr(torch, dtype), TOLERANCES[TYPES[dtype]]
        self.graph = cudnn.pygraph(io_data_type=self.dtype, intermediate_data_type=FLOAT, compute_data_type=FLOAT)
        self.pack = {}

    def given(self, values):
        self.pack[tensor := self.graph.tensor_like(values)] = values
        return tensor

    def input(self, *dims):
        """A tensor, and its values as a float64 leaf for autograd."""
        values = self.torch.randn(dims, device="cuda").to(self.dtype)
        return self.given(values), values.double().requires_grad_()

    def execute(self, outputs):
        for tensor in outputs:
            tensor.set_output(True).set_data_type(self.dtype)
        self.graph.build()
        for tensor in outputs:
            self.pack[tensor] = self.torch.empty_strided(tensor.dims, tensor.strides, dtype=self.dtype, device="cuda")
        workspace = self.torch.full([self.graph.get_workspace_size()], 255, dtype=self.torch.uint8, device="cuda")
        self.graph.execute(self.pack, workspace)

    def compare(self, found, reference):
        reference = reference.detach()
        limit = self.tolerance * float(reference.abs().max())
        self.torch.testing.assert_close(found.detach().double(), reference, rtol=0, atol=limit)

    def run(self, expected):
        self.execute(expected)
        for tensor, reference in expected.items():
            self.compare(self.pack[tensor], reference)


@pytest.fixture(params=TYPES)
def rig(request):
    return Rig(request.param)


@pytest.mark.parametrize(
    ("name", "dims", "scale_dims"),
    [("instancenorm", (4, 16, 24, 24), (1, 16, 1, 1)), ("adalayernorm", (4, 64, 256), (4, 1, 256))],
)
def test_norms(rig, name, dims, scale_dims):
    (x, xs), (dy, dys), (scale, scales), (bias, biases) = (rig.input(*d) for d in (dims, dims, scale_dims, scale_dims))
    y, mean, inverse = getattr(rig.graph, name)(TRAINING, x, scale, bias, rig.given(rig.torch.tensor([1e-5])))
    unit = rig.F.instance_norm(xs) if name == "instancenorm" else rig.F.layer_norm(xs, dims[-1:])
    reference = unit * scales + biases
    gradients = getattr(rig.graph, f"{name}_backward")(dy, x, scale, mean, inverse)
    references = rig.torch.autograd.grad(reference, [xs, scales, biases], dys)
    rig.run({y: reference, **dict(zip(gradients, references, strict=True))})


def test_genstats_and_arithmetic(rig):
    graph, (x, xs), (y, ys) = rig.graph, rig.input(4, 16, 8, 8), rig.input(4, 16, 8, 8)
    sums = [each.sum((0, 2, 3), keepdim=True) for each in (xs, xs * xs)]
    expected = {graph.pow(graph.abs(x), graph.abs(y)): xs.abs() ** ys.abs(), graph.mod(x, y): xs.fmod(ys)}
    rig.run({graph.cos(x): xs.cos(), **expected, **dict(zip(graph.genstats(x), sums, strict=True))})


def test_views(rig):
    graph, (x, xs) = rig.graph, rig.input(4, 96, 64)
    left, right = graph.slice(x, [slice(4), slice(32)]), graph.slice(x, [slice(4), slice(32, None, 2)])
    product, products = graph.matmul(left, graph.transpose(right, [0, 2, 1])), xs[:, :32] @ xs[:, 32::2].mT
    rig.run(
        {
            graph.reshape(product).set_dim([8, 16, 32]).set_stride([512, 32, 1]): products.reshape(8, 16, 32),
            graph.transpose(product, [2, 0, 1]).set_stride([128, 32, 1]): products.permute(2, 0, 1),
            graph.concatenate([left, right], 2): rig.torch.cat([xs[:, :32], xs[:, 32::2]], 2),
        }
    )


def test_paged_attention(rig):
    torch, (q, qs), (k, ks), (v, vs) = (
        rig.torch,
        rig.input(2, 8, 16, 64),
        rig.input(9, 2, 32, 64),
        rig.input(9, 2, 32, 64),
    )
    pages = torch.randperm(9, device="cuda")[:8].int().reshape(2, 1, 4, 1)
    lengths = [torch.tensor(each, device="cuda").int().reshape(2, 1, 1, 1) for each in ([16, 16], [100, 37])]
    table, (seq_len_q, seq_len_kv) = rig.given(pages), map(rig.given, lengths)
    o, _ = rig.graph.sdpa(
        q, k, v, True, 0.125, use_padding_mask=True, seq_len_q=seq_len_q, seq_len_kv=seq_len_kv,
        paged_attention_k_table=table, paged_attention_v_table=table,
    )  # fmt: skip
    keys, values = (each[pages.reshape(2, 4)].transpose(1, 2).reshape(2, 2, 128, 64) for each in (ks, vs))
    visible = torch.arange(128, device="cuda") < lengths[1]
    rig.run({o: rig.F.scaled_dot_product_attention(qs, keys, values, visible, enable_gqa=True)})
    print(*rig.graph.graph.get_plan_steps(), sep="\n")


def test_dropout(rig):
    torch, graph, ((q, qs), (k, ks), (v, vs), (do, dos)) = (
        rig.torch,
        rig.graph,
        (rig.input(2, 4, 64, 64) for _ in range(4)),
    )
    options = {"attn_scale": 0.125, "dropout": (0.2, *(rig.given(torch.tensor([n], device="cuda")) for n in (11, 4)))}
    dump = graph.tensor([2, 4, 64, 64], [16384, 4096, 64, 1])
    o, stats = graph.sdpa(q, k, v, generate_stats=True, rng_dump=dump, **options)
    gradients = graph.sdpa_backward(q, k, v, o, do, stats, **options)
    rig.execute([o, dump, *gradients])
    assert abs(float(rig.pack[dump].double().mean()) - 0.8) < 0.01
    reference = (torch.softmax(qs @ ks.mT * 0.125, 3) * rig.pack[dump] / 0.8) @ vs
    references = [reference, *torch.autograd.grad(reference, [qs, ks, vs], dos)]
    for tensor, expected in zip([o, *gradients], references, strict=True):
        rig.compare(rig.pack[tensor], expected)


def test_causal_convolution_under_autograd(rig):
    given = [rig.input(*dims) for dims in [(2, 32, 200), (32, 4), (32,), (2, 32, 200)]]
    *leaves, dy = (rig.pack[tensor].requires_grad_() for tensor, _ in given)
    x, weight, bias, dys = (values for _, values in given)
    y = cudnn.ops.causal_conv1d(*leaves, activation="silu")
    reference = rig.F.silu(rig.F.conv1d(rig.F.pad(x, (3, 0)), weight[:, None], bias, groups=32))
    rig.compare(y, reference)
    references = rig.torch.autograd.grad(reference, [x, weight, bias], dys)
    for found, expected in zip(rig.torch.autograd.grad(y, leaves, dy), references, strict=True):
        rig.compare(found, expected)
