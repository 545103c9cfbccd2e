// An OpenCL driver that hands everything to the one in $REAL_ICD, except for the fault in $FAULT.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <assert.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static cl_icd_dispatch real;

static int fault_is(const char *name) { return !strcmp(getenv("FAULT"), name); }

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *written)
{
    if (fault_is("crash-in-query") && name == CL_DEVICE_MAX_CLOCK_FREQUENCY)
        abort();
    if (fault_is("failed-query") && name == CL_DEVICE_MAX_CLOCK_FREQUENCY)
        return CL_INVALID_VALUE;
    if (fault_is("noise"))
        dprintf(STDOUT_FILENO, "{\"noise\": %u}\n", name);
    cl_int status = real.clGetDeviceInfo(device, name, size, value, written);
    if ((fault_is("lie") || fault_is("high-ceiling")) && name == CL_DEVICE_MAX_WORK_GROUP_SIZE && value)
        *(size_t *)value *= 2;
    return status;
}

static cl_int get_kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                              void *value, size_t *written)
{
    char called[64] = "";
    real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof called, called, NULL);
    cl_int status = real.clGetKernelWorkGroupInfo(kernel, device, name, size, value, written);
    int is_greedy = fault_is("greedy-saxpy") && !strcmp(called, "saxpy");
    if (value && name == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value *= fault_is("lie") ? 2 : is_greedy ? 0.5 : 1;
    if (value && name == CL_KERNEL_PRIVATE_MEM_SIZE && (is_greedy || fault_is("counts-more")))
        *(cl_ulong *)value += 512;
    return status;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value, size_t *written)
{
    cl_int status = real.clGetEventProfilingInfo(event, name, size, value, written);
    if (fault_is("slow-timer") && value)
        *(cl_ulong *)value /= 1000;
    return status;
}

static cl_int get_image_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                cl_image_format *formats, cl_uint *count)
{
    if (fault_is("failed-formats"))
        return CL_OUT_OF_RESOURCES;
    cl_int status = real.clGetSupportedImageFormats(context, flags, type, room, formats, count);
    for (cl_uint i = 0; fault_is("no-half-writes") && flags == CL_MEM_WRITE_ONLY && formats && i < room; i++)
        if (formats[i].image_channel_data_type == CL_HALF_FLOAT)
            formats[i].image_channel_data_type = CL_FLOAT;
    return status;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    if (fault_is("crash") && (!strcmp(name, "test_integers") || !strcmp(name, "saxpy")))
        abort();
    if (fault_is("hang") && !strcmp(name, "test_vectors")) {
        FILE *note = fopen("hanging.pid", "w");
        fprintf(note, "%d\n", getpid());
        fclose(note);
        for (;;)
            pause();
    }
    return real.clCreateKernel(program, name, status);
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                 cl_int *status)
{
    int has_cross3 = strstr(texts[0], "cross(((__global const float3") != NULL;
    assert(!(fault_is("crash-on-cross3") && has_cross3));
    if (fault_is("crash-on-vectors") && strstr(texts[0], "test_vectors"))
        abort();
    if (fault_is("count-builds"))
        dprintf(open("builds", O_CREAT | O_WRONLY | O_APPEND, 0600), "build\n");
    return real.clCreateProgramWithSource(context, count, texts, lengths, status);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          void *data, cl_uint waits, const cl_event *events, cl_event *event)
{
    cl_int status = real.clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, data, waits, events, event);
    if (fault_is("one-wrong-bit"))
        ((unsigned char *)data)[2] ^= 0x10;
    if (fault_is("doubles-as-floats"))
        for (double *each = data; each < (double *)data + size / sizeof *each; each++)
            *each = (float)*each;
    return status;
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                         const size_t *region, size_t row, size_t slice, void *data, cl_uint waits,
                         const cl_event *events, cl_event *event)
{
    cl_int status = real.clEnqueueReadImage(queue, image, CL_TRUE, origin, region, row, slice, data, waits, events, event);
    if (fault_is("one-wrong-bit"))
        ((unsigned char *)data)[2] ^= 0x10;
    return status;
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                             const size_t *size, const size_t *group, cl_uint waits, const cl_event *events,
                             cl_event *event)
{
    // It waits only for user events.
    cl_command_type type = 0;
    if (waits)
        real.clGetEventInfo(events[0], CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    int is_early = fault_is("no-waiting") && waits && type != CL_COMMAND_USER;
    cl_int status = real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, size, group, is_early ? 0 : waits,
                                                is_early ? NULL : events, event);
    if (is_early)
        usleep(300000);
    return status;
}

// As a GPU in exclusive mode does, it admits one process at a time.
static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *status)
{
    if (fault_is("exclusive") && flock(open("device.lock", O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB))
        return *status = CL_DEVICE_NOT_AVAILABLE, NULL;
    return real.clCreateContext(properties, count, devices, notify, data, status);
}

static void *real_function(const char *name)
{
    void *(*find)(const char *) = dlsym(dlopen(getenv("REAL_ICD"), RTLD_NOW), "clGetExtensionFunctionAddress");
    return find(name);
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (fault_is("crash-on-load"))
        abort();
    while (fault_is("hang-on-load"))
        pause();
    cl_int status = ((clIcdGetPlatformIDsKHR_fn)real_function("clIcdGetPlatformIDsKHR"))(room, platforms, count);
    if (platforms && !real.clGetDeviceInfo) {
        cl_icd_dispatch *table = *(cl_icd_dispatch **)platforms[0];
        uintptr_t page = (uintptr_t)table & -(uintptr_t)getpagesize();
        mprotect((void *)page, (uintptr_t)(table + 1) - page, PROT_READ | PROT_WRITE);
        real = *table;
        table->clGetDeviceInfo = get_device_info;
        table->clGetKernelWorkGroupInfo = get_kernel_info;
        table->clGetEventProfilingInfo = get_profiling_info;
        table->clGetSupportedImageFormats = get_image_formats;
        table->clCreateContext = create_context;
        table->clEnqueueNDRangeKernel = enqueue_kernel;
        table->clCreateKernel = create_kernel;
        table->clCreateProgramWithSource = create_program;
        table->clEnqueueReadBuffer = read_buffer;
        table->clEnqueueReadImage = read_image;
    }
    return status;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *written)
{
    return (*(cl_icd_dispatch **)platform)->clGetPlatformInfo(platform, name, size, value, written);
}

void *clGetExtensionFunctionAddress(const char *name)
{
    if (!strcmp(name, "clGetPlatformInfo"))
        return (void *)get_platform_info;
    return strcmp(name, "clIcdGetPlatformIDsKHR") ? real_function(name) : (void *)get_platforms;
}
