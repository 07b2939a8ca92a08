/* An OpenCL loader layer that presents Intel's CPU runtime to OpenVINO as a GPU. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <string.h>

#define IP_VERSION_QUERY 0x4250 /* CL_DEVICE_IP_VERSION_INTEL, which older headers lack */
#define EMULATED_QUERY 0x7F01   /* ours: common/engines/opencl.py asks it to mark the results */

static struct _cl_icd_dispatch layer;
static const struct _cl_icd_dispatch *runtime;

static cl_int answer(const void *value, size_t size, size_t room, void *out, size_t *size_out) {
    if (out && room < size) return CL_INVALID_VALUE;
    if (out) memcpy(out, value, size);
    if (size_out) *size_out = size;
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info query, size_t room, void *out,
                          size_t *size_out) {
    const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
    const cl_uint generation_12 = 12 << 22;
    switch (query) {
    case CL_DEVICE_TYPE: return answer(&gpu, sizeof gpu, room, out, size_out);
    case IP_VERSION_QUERY: return answer(&generation_12, sizeof generation_12, room, out, size_out);
    case EMULATED_QUERY: return answer("yes", sizeof "yes", room, out, size_out);
    default: return runtime->clGetDeviceInfo(device, query, room, out, size_out);
    }
}

/* The plugin works on this runtime only if no program is ever released. So programs leak,
   and the harness replaces its worker as it grows. */
static cl_int keep_program(cl_program program) {
    (void)program;
    return CL_SUCCESS;
}

cl_int clGetLayerInfo(cl_layer_info query, size_t room, void *out, size_t *size_out) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (query != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    return answer(&version, sizeof version, room, out, size_out);
}

cl_int clInitLayer(cl_uint entries, const struct _cl_icd_dispatch *target, cl_uint *entries_out,
                   const struct _cl_icd_dispatch **dispatch_out) {
    const cl_uint ours = sizeof layer / sizeof(void *);
    *entries_out = entries < ours ? entries : ours;
    runtime = target;
    memcpy(&layer, target, *entries_out * sizeof(void *));
    layer.clGetDeviceInfo = device_info;
    layer.clReleaseProgram = keep_program;
    *dispatch_out = &layer;
    return CL_SUCCESS;
}
