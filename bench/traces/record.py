"""Records PyTorch's allocations in more workloads, with random weights. Usage: record.py FOLDER"""
import gc
import gzip
import random
import sys

import torch
import torchvision
import transformers as tf


def train(model, loss, steps=10):
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(steps):
        loss().backward()
        optimizer.step()
        optimizer.zero_grad()


def tokens(batch, length):
    return torch.randint(1000, (random.randint(*batch), random.randint(*length)))


def bert_train():
    model = tf.BertForMaskedLM(tf.BertConfig())
    train(model, lambda: model(x := tokens((8, 24), (64, 512)), labels=x).loss)


def t5_train():
    model = tf.T5ForConditionalGeneration(tf.T5Config(decoder_start_token_id=0))
    train(model, lambda: model(x := tokens((8, 24), (64, 400)), labels=x[:, : x.shape[1] // 2].contiguous()).loss)


def convnext_train():
    model = torchvision.models.convnext_tiny()
    train(model, lambda: model(torch.rand(random.randint(16, 48), 3, side := 32 * random.randint(5, 9), side)).sum())


def gpt2_generate():
    model = tf.GPT2LMHeadModel(tf.GPT2Config()).half().eval()
    for _ in range(6):
        model.generate(tokens((2, 32), (32, 700)), max_new_tokens=10, pad_token_id=0)


def qwen_generate():
    config = tf.Qwen2Config(hidden_size=896, intermediate_size=4864, num_hidden_layers=12, num_attention_heads=14,
                            num_key_value_heads=2, vocab_size=32000)
    model = tf.Qwen2ForCausalLM(config).bfloat16().eval()
    for _ in range(6):
        model.generate(tokens((2, 24), (64, 1200)), max_new_tokens=8, pad_token_id=0)


def deeplab_infer():
    model = torchvision.models.segmentation.deeplabv3_resnet50(weights_backbone=None).eval()
    with torch.no_grad():
        for _ in range(12):
            model(torch.rand(random.randint(1, 8), 3, random.randint(300, 800), random.randint(300, 800)))


torch.set_default_device("cuda")
for workload in [bert_train, t5_train, convnext_train, gpt2_generate, qwen_generate, deeplab_infer]:
    random.seed(1)
    gc.collect()
    torch.cuda.memory._record_memory_history(context=None, max_entries=10**7, clear_history=True)
    workload()
    events = torch.cuda.memory._snapshot()["device_traces"][0]
    torch.cuda.memory._record_memory_history(None)
    ids = {}
    with gzip.open(f"{sys.argv[1]}/{workload.__name__.replace('_', '-')}.csv.gz", "wt") as out:
        print("op,id,bytes", file=out)
        count = 0
        for e in events:
            if e["action"] == "alloc":
                ids[e["addr"]], count = count, count + 1
                print("alloc", ids[e["addr"]], e["size"], sep=",", file=out)
            elif e["action"] == "free_requested" and e["addr"] in ids:
                print("free", ids.pop(e["addr"]), e["size"], sep=",", file=out)
