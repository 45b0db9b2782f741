package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"os"
)

// maxPixels keeps a small file that claims a huge size from taking all the host's memory.
const maxPixels = 1 << 28

func readPicture(path string) (*image.RGBA, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(data) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, fmt.Errorf("%s is not a PNG or JPEG image", path)
	}
	if pixels := size.Width * size.Height; err == nil && (pixels == 0 || pixels > maxPixels) {
		return nil, fmt.Errorf("%s is %d × %d, and must have from 1 to %d pixels", path, size.Width, size.Height, maxPixels)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	rgba := image.NewRGBA(image.Rectangle{Max: decoded.Bounds().Size()})
	draw.Draw(rgba, rgba.Bounds(), decoded, decoded.Bounds().Min, draw.Src)
	return rgba, nil
}

// drawPicture returns rings over a chequerboard.
func drawPicture() *image.RGBA {
	const w, h = 640, 480
	rgba := image.NewRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		for x := range w {
			c := color.RGBA{uint8(x * 255 / w), uint8(60 + (x/80+y/80)%2*90), uint8(y * 255 / h), 255}
			if d := (x-w/2)*(x-w/2) + (y-h/2)*(y-h/2); d < 200*200 && d/8000%2 == 0 {
				c = color.RGBA{250, 240, 200, 255}
			}
			rgba.SetRGBA(x, y, c)
		}
	}
	return rgba
}

func writePicture(path string, picture *image.Gray) error {
	var out bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o666)
}
