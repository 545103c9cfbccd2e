__kernel void test_black_scholes(__global real *price, __global const real *spot, __global const real *strike,
                                 __global const real *years, real rate, real volatility)
{
    size_t i = get_global_id(0);
    real spread = volatility * sqrt(years[i]);
    real d1 = (log(spot[i] / strike[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;
    real scale = -sqrt((real)0.5);
    price[i] = (spot[i] * erfc(scale * d1) - strike[i] * exp(-rate * years[i]) * erfc(scale * (d1 - spread))) / 2;
}
