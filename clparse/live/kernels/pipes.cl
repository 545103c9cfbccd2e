__kernel void produce(__global int *statuses, __write_only pipe int numbers, __global const int *values)
{
    int value = values[get_global_id(0)];
    statuses[get_global_id(0)] = write_pipe(numbers, &value);
}

// The order of packets is the driver's choice, so each is counted at its own value.
__kernel void consume(__global int *counts, __read_only pipe int numbers)
{
    int value;
    if (read_pipe(numbers, &value) == 0 && (uint)value < get_global_size(0))
        atomic_inc(&counts[value]);
}
