# Invented answers, under the mistake that each must be told. `# <-` marks the line to blame.
# A model gives `init` and `forward`, a data set `init`, `len` and `item`, and a loop `step`.
# Parts that are left out are right. `edit` replaces a piece of the whole text.
not written yet:
  - {forward: "raise NotImplementedError  # <-"}
missing package:
  - {function: "import einops_for_nobody  # <-"}
wrong import:
  - {function: "from torch.nn import Relu  # <-"}
missing import:
  - {function: "return transforms.Normalize(0, 1)(x)  # <-"}
not a module:
  - {edit: ["(nn.Module):", ":  # <-"]}
misspelt __init__:
  - {edit: ["def __init__(self):", "def _init_(self):  # <-"]}
  - {len: "return 6", edit: ["def __init__(self, source):", "def __int__(self, source):  # <-"]}
method hides one of nn.Module:
  - {edit: ["def forward", "def train(self, loader, epochs):  # <-\n        pass\n    def forward"]}
  - {edit: ["def forward", "def train(self, data):  # <-\n        list(data)\n    def forward"]}
method without self:
  - {edit: ["forward(self, x):", "forward(x):  # <-"]}
  - {edit: ["__init__(self):", "__init__():  # <-"]}
self outside a method:
  - {function: "return self.size  # <-"}
super names another class:
  - {edit: ["super().__init__()", "super(nn.Linear, self).__init__()  # <-"]}
  - {edit: ["super().__init__()", "super(Net, self).__init__()  # <-"]}
super called wrongly:
  - {edit: ["super().__init__()", "super.__init__()  # <-"]}
  - {edit: ["super().__init__()", "super().__init__(self)  # <-"]}
  - {edit: ["super().__init__()", "super()._init_()  # <-"]}
missing super().__init__():
  - {init: "self.fc = nn.Linear(64, 3)  # <-", edit: ["super().__init__()", "pass"]}
container called:
  - {init: "self.fc = nn.ModuleList([nn.Linear(64, 3)])", forward: "return self.fc(x)  # <-"}
no forward:
  - {edit: ["def forward(self, x):", "def foward(self, x):  # <-"]}
forward outside the class:
  - {edit: ["    def forward(self, x):", "def forward(self, x):  # <-"]}
forward not defined:
  - {init: "self.fc = nn.Module()", forward: "return self.fc(x)  # <-"}
no __len__:
  - {len: "return 6", edit: ["__len__(self):", "_len_(self):  # <-"]}
no __getitem__:
  - {len: "return 6", edit: ["__getitem__(self, index):", "__get_item__(self, index):  # <-"]}
length is not an integer:
  - {len: "len(self.source)", edit: ["__len__(self):", "__len__(self):  # <-"]}
__init__ returns a value:
  - {init: "return nn.Linear(64, 3)", edit: ["__init__(self):", "__init__(self):  # <-"]}
method arguments:
  - {edit: ["forward(self, x):", "forward(self, x, labels):  # <-"]}
  - {edit: ["__init__(self):", "__init__(self, a, b):  # <-"]}
  - {len: "return 6", edit: ["__getitem__(self, index):", "__getitem__(self):  # <-"]}
kept in a local variable:
  - {init: "fc = nn.Linear(64, 3)  # <-"}
  - {init: "kept = list(source)  # <-", len: "return len(kept)"}
argument not stored:
  - {init: "pass", len: "return len(self.source)  # <-"}
self. is missing:
  - {forward: "return fc(x.flatten(1))  # <-"}
attribute set too late:
  - {init: "self.fc = nn.Linear(self.size, 3)  # <-\nself.size = 64"}
unknown name:
  - {function: "total = x.sum()\nreturn x / totl  # <-"}
variable used before it is set:
  - {step: "count += 1  # <-"}
comma after a value:
  - {init: "self.fc = nn.Linear(64, 3),  # <-"}
  - {forward: "x = x.flatten(1),  # <-\nreturn self.fc(x)"}
  - {init: "size = 64,  # <-\nself.fc = nn.Linear(size, 3)"}
list of layers called:
  - {init: "self.fc = [nn.Linear(64, 3)]  # <-"}
layer class without parentheses:
  - {init: "self.fc = nn.Linear  # <-"}
  - {init: "self.fc = nn.Sequential(nn.Linear(64, 3), nn.ReLU)  # <-"}
  - {init: "self.fc = nn.Sequential(\n    nn.Linear(64, 3),\n    nn.ReLU,  # <-\n)"}
  - {init: "self.act = nn.ReLU  # <-\nself.fc = nn.Linear(64, 3)", forward: "return self.fc(self.act(x))"}
  - {init: "self.act = nn.Tanh  # <-\nself.fc = nn.Linear(64, 3)", forward: "x = self.act(x)\nreturn self.fc(x)"}
  - {init: "self.act = nn.ReLU  # <-\nself.fc = nn.Linear(64, 3)", forward: "x = self.act(x)\nreturn self.fc(x)"}
list in nn.Sequential:
  - {init: "self.fc = nn.Sequential([nn.Linear(64, 3)])  # <-"}
  - {init: "layers = [nn.Linear(64, 3)]\nself.fc = nn.Sequential(layers)  # <-"}
function in nn.Sequential:
  - {init: "self.fc = nn.Sequential(nn.Linear(64, 3), F.relu)  # <-"}
nn.ModuleList without a list:
  - {init: "self.fc = nn.ModuleList(nn.Linear(64, 3), nn.ReLU())  # <-"}
layer class called on a tensor:
  - {function: "return nn.Conv2d(x, torch.ones(1, 1, 3, 3), padding=1)  # <-"}
  - {forward: "return nn.Softmax(self.fc(x.flatten(1)), dim=1)  # <-"}
  - {forward: "x = nn.ReLU(x)  # <-\nreturn self.fc(x)"}
  - {step: "nn.CrossEntropyLoss(model(images), labels).backward()  # <-"}
function used as a layer:
  - {init: "self.act = F.relu()  # <-"}
size is a float:
  - {init: "self.fc = nn.Linear(128 / 2, 3)  # <-"}
  - {init: "side = 16 / 2  # <-\nsize = side * side\nself.fc = nn.Linear(size, 3)"}
  - {init: "self.conv = nn.Conv2d(1, 2, 3, padding=(3 - 1) / 2)  # <-", forward: "return self.conv(x)"}
  - {function: "return x.view(x.size(0) / 2, -1)  # <-"}
  - {function: "half = len(x) / 2  # <-\nreturn x[:half]"}
shape in place of a size:
  - {forward: "return self.fc(x.view(x.size(), -1))  # <-"}
  - {step: "total += labels.size()  # <-"}
size is not a number:
  - {init: "self.fc = nn.Linear((8, 8), 3)  # <-"}
tensor in place of a parameter:
  - {function: "conv = nn.Conv2d(1, 1, 3)\nconv.weight = torch.ones(1, 1, 3, 3)  # <-"}
layer replaced by its result:
  - {forward: "self.fc = self.fc(x.flatten(1))  # <-"}
dropout probability:
  - {init: "self.drop = nn.Dropout(20)  # <-"}
groups do not divide the channels:
  - {init: "self.conv = nn.Conv2d(1, 4, 3, groups=2)  # <-"}
padding does not fit:
  - {init: "self.conv = nn.Conv2d(1, 4, 3, stride=2, padding='same')  # <-"}
optimiser without parameters:
  - {step: "type(optimizer)([], print)  # <-"}
values and indices used as one tensor:
  - {function: "return x - x.max(1, keepdim=True)  # <-"}
  - {function: "best = torch.max(x, dim=1)  # <-\nreturn x - best.unsqueeze(1)"}
  - {step: "best = torch.max(model(images), 1)  # <-\n(best == labels).sum()"}
method not called:
  - {forward: "return self.fc(x.view(x.size[0], -1))  # <-"}
  - {step: "total += loss_function(model(images), labels).item  # <-"}
  - {forward: "x = x.flatten  # <-\nreturn self.fc(x)"}
class not called:
  - {step: "with torch.no_grad:  # <-\n    pass"}
layer used as a tensor:
  - {forward: "x = nn.Flatten()  # <-\nreturn self.fc(x)"}
  - {step: "loss_function(model, labels)  # <-"}
  - {forward: "return F.relu(self.fc)  # <-"}
gradient is None:
  - {function: "return x.grad.norm()  # <-"}
value is None:
  - {forward: "x = print(x)  # <-\nreturn self.fc(x)"}
  - {init: "self.source = [].append(1)  # <-", len: "return len(self.source)"}
batch not unpacked:
  - {step: "model(batch)  # <-", edit: ["images, labels in", "batch in"]}
counter used as data:
  - {step: "model(images)", edit: ["in loader:", "in enumerate(loader):  # <-"]}
NumPy array given to torch:
  - {function: "kernel = np.ones((1, 1, 3, 3))  # <-\nreturn F.conv2d(x[None, None], kernel)"}
tensor given to NumPy:
  - {function: "return np.sum(x, axis=1)  # <-"}
several values in place of a tensor:
  - {function: "return F.conv2d(x[None, None], [[1, -1]])  # <-"}
  - {function: "rows = [row.sum() for row in x]\nreturn rows.mean()  # <-"}
  - {init: "self.rnn = nn.LSTM(64, 64)\nself.fc = nn.Linear(64, 3)", forward: "x = self.rnn(x.flatten(1))  # <-\nreturn self.fc(x)"}
tensors not in a list:
  - {function: "return torch.cat(x, x)  # <-"}
axes not in a tuple:
  - {function: "return x.mean(0, 1)  # <-"}
backward on a number:
  - {step: "loss = loss_function(model(images), labels).item()  # <-\nloss.backward()"}
number used as a tensor:
  - {step: "total.item()  # <-"}
  - {function: "return torch.sqrt(2)  # <-"}
value called like a function:
  - {forward: "return self.fc(x.view(x.shape(0), -1))  # <-"}
DataLoader used wrongly:
  - {step: "model(loader)  # <-"}
  - {step: "loader[0]  # <-"}
generator used as a list:
  - {init: "self.source = (pair for pair in source)  # <-", len: "return len(self.source)"}
loop over a number:
  - {function: "for row in len(x):  # <-\n    pass"}
one number used as a sequence:
  - {function: "values, indices = torch.max(x)  # <-"}
wrong number of names:
  - {forward: "n, height, width = x.shape  # <-"}
  - {step: "pass", edit: ["images, labels in loader:", "i, images, labels in loader:  # <-"]}
tuple changed:
  - {item: "item = self.source[index]\nitem[1] = 0  # <-"}
NumPy and torch names mixed:
  - {function: "return x.astype(float)  # <-"}
data set read by attribute:
  - {init: "self.labels = source.labels  # <-", len: "return 6"}
unknown attribute:
  - {forward: "import argparse\nargs = argparse.Namespace()\nreturn args.classes  # <-"}
  - {init: "self.act = nn.Relu()  # <-"}
  - {forward: "return self.fc1(x)  # <-"}
unknown keyword:
  - {init: "self.conv = nn.Conv2d(1, 4, kernel=3)  # <-"}
missing argument:
  - {init: "self.conv = nn.Conv2d(1, 4)  # <-"}
  - {step: "loss_function(model(images))  # <-"}
several items appended:
  - {function: "pairs = []\npairs.append(x, 0)  # <-"}
too many arguments:
  - {step: "model(images, labels)  # <-"}
number in place of the bias:
  - {function: "return F.conv2d(x[None, None], torch.ones(1, 1, 3, 3), 1)  # <-"}
empty random range:
  - {function: "return np.random.randint(0, 0)  # <-"}
  - {function: "return torch.randint(0, 0, (1,))  # <-"}
tensor given to math:
  - {function: "return math.exp(x)  # <-"}
loss arguments swapped:
  - {step: "loss_function(labels, model(images))  # <-"}
loss given predicted classes:
  - {step: "best = model(images).argmax(1)  # <-\nloss_function(best, labels)"}
labels are not integers:
  - {step: "labels = labels.float()  # <-\nloss_function(model(images), labels)"}
index beyond the embedding:
  - {function: "return F.embedding(torch.arange(5), x)  # <-"}
label out of range:
  - {step: "loss_function(model(images), labels + 3)  # <-"}
scores and labels do not match:
  - {step: "loss_function(model(images), labels.unsqueeze(1))  # <-"}
backward under no_grad:
  - {step: "with torch.no_grad():  # <-\n    loss_function(model(images), labels).backward()"}
loss has no gradient:
  - {step: "loss = loss_function(model(images), labels).detach()  # <-\nloss.backward()"}
backward on many values:
  - {step: "model(images).backward()  # <-"}
mask is not bool:
  - {function: "return x.masked_fill(torch.ones(4, 3), 0)  # <-"}
  - {function: "return torch.where(torch.ones(4, 3), x, 0)  # <-"}
no backward method:
  - function: |
      class Double(torch.autograd.Function):
          forward = staticmethod(lambda ctx, z: 2 * z)
      Double.apply(x.requires_grad_()).sum().backward()  # <-
wrong number of gradients:
  - function: |
      class Double(torch.autograd.Function):
          forward = staticmethod(lambda ctx, z: 2 * z)
          backward = staticmethod(lambda ctx, g: (g, g))
      Double.apply(x.requires_grad_()).sum().backward()  # <-
gradient of the wrong shape:
  - function: |
      class Double(torch.autograd.Function):
          forward = staticmethod(lambda ctx, z: 2 * z)
          backward = staticmethod(lambda ctx, g: g[0])
      Double.apply(x.requires_grad_()).sum().backward()  # <-
backward twice:
  - {step: "total = total + loss_function(model(images), labels)\ntotal.backward()  # <-"}
value changed before backward:
  - {step: "scores = model(images).exp()\nscores += 1\nscores.sum().backward()  # <-"}
weight changed in place:
  - {step: "for weight in model.parameters():\n    weight -= 1  # <-"}
NumPy on a tensor with gradients:
  - {step: "model(images).numpy()  # <-"}
gradients of integers:
  - {init: "self.weight = nn.Parameter(torch.tensor([1, 2]))  # <-"}
batch size written in the code:
  - {forward: "x = x.view(77, -1)  # <-\nreturn self.fc(x)"}
  - {step: "images.view(100, 64)  # <-"}
batch axis lost:
  - {forward: "x = torch.flatten(x)  # <-\nreturn self.fc(x)"}
two sizes of -1:
  - {forward: "return self.fc(x.view(-1, -1))  # <-"}
view after transpose:
  - {function: "return x.T.view(-1)  # <-"}
impossible reshape:
  - {function: "return torch.ones(1, 1, 3, 3).view(3, 3, 3)  # <-"}
  - {forward: "return self.fc(x.view(-1, 50))  # <-"}
result of a reshape not stored:
  - {forward: "x.flatten(1)  # <-\nreturn self.fc(x)"}
result of a layer not stored:
  - init: "self.a = nn.Linear(64, 9)\nself.b = nn.Linear(9, 3)"
    forward: "x = x.flatten(1)\nself.a(x)  # <-\nreturn self.b(x)"
  - init: "self.fc = nn.Linear(16, 3)"
    forward: "F.max_pool2d(x, 2)  # <-\nreturn self.fc(x.flatten(1))"
missing flatten:
  - {forward: "return self.fc(x)  # <-"}
wrong width:
  - {init: "self.fc = nn.Linear(46, 3)  # <-"}
matrix sizes do not match:
  - {function: "return x @ x  # <-"}
  - {function: "return x[None, None] @ x[None, None]  # <-"}
kernel without channel axes:
  - {function: "kernel = torch.ones(3, 3)  # <-\nreturn F.conv2d(x[None, None], kernel)"}
wrong number of axes:
  - {init: "self.conv = nn.Conv3d(1, 3, 3)", forward: "return self.conv(x)  # <-"}
  - {init: "self.fc = nn.Conv2d(1, 3, 3)", forward: "return self.fc(x.flatten(1))  # <-"}
  - {init: "self.fc = nn.BatchNorm2d(64)", forward: "return self.fc(x.flatten(1))  # <-"}
wrong number of channels:
  - {init: "self.conv = nn.Conv2d(3, 4, 3)  # <-", forward: "return self.conv(x)"}
image too small:
  - {forward: "for _ in range(4):\n    x = F.max_pool2d(x, 2)  # <-"}
  - {init: "self.conv = nn.Conv2d(1, 4, 9)", forward: "return self.conv(x)  # <-"}
batch norm on one sample:
  - {function: "return nn.BatchNorm1d(3)(x[:1])  # <-"}
wrong size of normalisation:
  - {init: "self.norm = nn.BatchNorm2d(8)  # <-", forward: "return self.norm(x)"}
axis does not exist:
  - {function: "return x.sum(dim=2)  # <-"}
permute without every axis:
  - {forward: "return x.permute(1, 2, 0)  # <-"}
joined shapes do not match:
  - {function: "return torch.stack([x, x[1:]])  # <-"}
gather with other axes:
  - {function: "return x.gather(1, torch.arange(3))  # <-"}
batch taken for positions:
  - init: "self.mix = nn.MultiheadAttention(8, 2)"
    forward: "return self.mix(x[:, 0], x[:, 0], x[:, 0], attn_mask=torch.zeros(8, 8))[0]  # <-"
shapes do not broadcast:
  - {function: "return x / x.sum(1)  # <-"}
  - {function: "return x.masked_fill(torch.eye(5) == 0, 0)  # <-"}
many values used as one:
  - {function: "return x.item()  # <-"}
tensor used as a condition:
  - {function: "return max(x, 0)  # <-"}
torch.tensor on a list of tensors:
  - {function: "rows = [row * 2 for row in x]\nreturn torch.tensor(rows)  # <-"}
index is not an integer:
  - {function: "rows = torch.zeros(2)  # <-\nreturn x[rows]"}
float64 meets float32:
  - {function: "kernel = torch.from_numpy(np.ones((1, 1, 3, 3)))  # <-\nreturn F.conv2d(x[None, None], kernel)"}
integers in place of floats:
  - {function: "kernel = torch.tensor([[[[1, -1]]]])  # <-\nreturn F.conv2d(x[None, None], kernel)"}
  - {function: "return (x > 0).mean()  # <-"}
mask of another shape:
  - {function: "return x[x[0] > 0]  # <-"}
negative step:
  - {function: "return x[:, ::-1]  # <-"}
too many indices:
  - {function: "return x.sum()[0]  # <-"}
index out of range:
  - {item: "return [1, 2][index]  # <-"}
key not found:
  - {item: "return {0: 0}[index]  # <-"}
arguments do not fit:
  - {function: "return F.conv2d(x[None, None], torch.ones(1, 1, 3, 3), pad=1)  # <-"}
  - {function: "return F.conv2d(x[None, None], [[1 / 9] * 3] * 3, padding=1)  # <-"}
^ used as a power:
  - {function: "return x ^ 2  # <-"}
division by zero:
  - {step: "1 / total  # <-"}
endless recursion:
  - {len: "return len(self)  # <-"}
file not found:
  - {function: "return torch.load('nowhere.pt')  # <-"}
access denied:
  - {function: "raise PermissionError(13, 'Permission denied')  # <-"}
