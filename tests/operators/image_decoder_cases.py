"""ImageDecoder, on files that Pillow writes and on a few that are put together here."""

import io
import struct

import numpy as np
from PIL import Image

from tests.support.cases import node_case

PIXELS = np.random.default_rng(0).integers(0, 256, (11, 13, 4), dtype=np.uint8)
EMPTY = np.zeros((0, 0, 3), np.uint8)

# Pillow's format, the modes to write in it, and the options.
VARIANTS = [
    ("BMP", "1 L P RGB RGBA", {}),
    ("JPEG", "L RGB CMYK", {}),
    ("JPEG", "RGB", {"progressive": True, "subsampling": "4:2:2"}),
    ("JPEG2000", "L LA RGB RGBA", {}),
    ("JPEG2000", "RGB", {"no_jp2": True, "irreversible": True}),
    ("PNG", "1 L LA P RGB RGBA", {}),
    ("PPM", "1 L RGB", {}),
    ("TIFF", "1 L P RGB RGBA", {}),
    ("TIFF", "RGB", {"compression": "tiff_lzw"}),
    ("WEBP", "RGB RGBA", {"lossless": True, "exact": True}),
    ("WEBP", "RGB", {}),
]


def encoded(image, file_format, **options):
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def case(file, pixels, **attributes):
    stream = np.frombuffer(file, np.uint8)
    return node_case("ImageDecoder", 20, [stream], [np.asarray(pixels, np.uint8)], **attributes)


def gray(rows):
    return np.repeat(np.array(rows)[..., None], 3, axis=2)


def written_by_pillow():
    for file_format, modes, options in VARIANTS:
        for mode in modes.split():
            image = Image.fromarray(PIXELS if "A" in mode else PIXELS[..., :3]).convert(mode)
            file = encoded(image, file_format, **options)
            yield case(file, Image.open(io.BytesIO(file)).convert("RGB"))
        yield case(file[: len(file) * 3 // 4], EMPTY)
        yield case(file[:12], EMPTY)
    deep = Image.fromarray(np.uint16([[0, 257 * 100, 65535]]))
    for file_format in ("JPEG2000", "PNG", "PPM", "TIFF"):
        yield case(encoded(deep, file_format), gray([[0, 100, 255]]))


def pixel_formats():
    file = b"P3 3 1 255  255 0 0  0 255 0  10 20 255"
    yield case(file, [[[0, 0, 255], [0, 255, 0], [255, 20, 10]]], pixel_format="BGR")
    yield case(file, [[[76], [150], [44]]], pixel_format="Grayscale")
    yield case(b"", EMPTY[..., :1], pixel_format="Grayscale")
    stream = np.frombuffer(file, np.uint8)
    yield node_case("ImageDecoder", 20, [stream], pixel_format="YUV", invalid="pixel_format")


def portable_maps():
    yield case(b"P1 # a comment\n3 2\n010\n1 1 0", gray([[255, 0, 255], [0, 0, 255]]))
    yield case(b"P2 2 1 15 5 15", gray([[85, 255]]))
    for broken in (b"P2 1 1 15 16", b"P2 1 1 0 0", b"P5 0 0 255\n", b"P6 999999 999999 255\n"):
        yield case(broken, EMPTY)


def bitmap(width, height, bits, compression, table, pixels):
    header = struct.pack("<IiiHHI20x", 40, width, height, 1, bits, compression) + table
    return struct.pack("<2s8xI", b"BM", 14 + len(header)) + header + pixels


def bitmaps():
    palette = b"".join(bytes([level] * 4) for level in (0, 10, 20, 30))
    runs = bytes([3, 1, 0, 0, 0, 3, 1, 2, 3, 0, 0, 1])
    yield case(bitmap(3, 2, 8, 1, palette, runs), gray([[10, 20, 30], [10, 10, 10]]))
    runs = bytes([3, 0x12, 0, 0, 0, 2, 1, 0, 2, 0x33, 0, 1])
    yield case(bitmap(3, 2, 4, 2, palette, runs), gray([[0, 30, 30], [10, 20, 10]]))
    masks = struct.pack("<3I", 0xF800, 0x07E0, 0x001F)
    top_down = bitmap(1, -2, 16, 3, masks, struct.pack("<2I", 0xF800, 0x07FF))
    yield case(top_down, [[[255, 0, 0]], [[0, 255, 255]]])
    yield case(bitmap(2**31 - 1, -(2**31), 32, 0, b"", b"1234"), EMPTY)


def cases():
    yield from written_by_pillow()
    yield from pixel_formats()
    yield from portable_maps()
    yield from bitmaps()
    yield case(b"not an image", EMPTY)
