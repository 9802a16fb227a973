#ifndef CLOCKS_H
#define CLOCKS_H

#define CORE_HZ 100000000u
#define APB1_HZ (CORE_HZ / 2u)
#define APB1_TIMER_HZ (APB1_HZ * 2u)

/* Runs the core at full speed, and gives GPIOD, USART3 and TIM2 their clocks. */
void clocks_init(void);

#endif
