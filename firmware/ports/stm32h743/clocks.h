#ifndef CLOCKS_H
#define CLOCKS_H

/* The most that every revision takes. Only revision V reaches 480 MHz. */
#define CORE_HZ 400000000u
#define APB1_HZ (CORE_HZ / 4u)
#define APB1_TIMER_HZ (APB1_HZ * 2u)

/* Runs the core at CORE_HZ, and gives GPIOD, USART3 and TIM2 their clocks. */
void clocks_init(void);

#endif
