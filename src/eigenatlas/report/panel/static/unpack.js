// The data of a panel, as packing.py wrote them.

const ARRAYS = {
  int8: Int8Array, uint8: Uint8Array, int16: Int16Array, uint16: Uint16Array, int32: Int32Array,
  float32: Float32Array, float64: Float64Array,
};

function unpack(json) {
  return JSON.parse(json, (_, value) => {
    if (!value?.dtype) return value;
    const binary = atob(value.bytes);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    return new ARRAYS[value.dtype](bytes.buffer);
  });
}
