	.section .rodata
	.global case_model, case_model_end, case_inputs
	.balign 16
case_model:
	.incbin "model.bin"
case_model_end:
case_inputs:
	.incbin "inputs.bin"
