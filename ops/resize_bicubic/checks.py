from common.describe.resizes import integer_floors

floors = integer_floors
